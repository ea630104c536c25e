// The steps that call models: from clips to checked questions with their distractors.
import type { Clip, ProbeTask, Warning } from "../../../../protos/types.ts";
import { at, range } from "../../../base/collections.ts";
import { digestOf } from "../../../base/digest.ts";
import { quote } from "../../../base/wording.ts";
import { clipName } from "../../../evaluation/item.ts";
import type { ModelRole } from "../../../evaluation/model-roles.ts";
import { CAPTION_PROMPT, readCaption } from "../../../evaluation/two-stage.ts";
import type { ProbeClip } from "./clips.ts";
import { dropped, fault, Loss, sift, type Tally } from "./funnel.ts";
import { gistOf, holdsAnswer, usableDistractors } from "./options.ts";
import {
  type Asked,
  blindPrompt,
  distractorsPrompt,
  questionsPrompt,
  samenessPrompt,
  supportPrompt,
  type TimedCaption,
  withScene,
} from "./prompts.ts";
import { REPLIES, type ReadAnswer, readerOf } from "./replies.ts";
import type { BuildSettings } from "./settings.ts";

export type BuildRole = Exclude<ModelRole, "judge">;

export interface Prompt {
  /** Prompts of one group share a prefix, so they go to one replica in turn. */
  group: string;
  shown?: Clip;
  text: string;
}

export interface Workshop {
  settings: BuildSettings;
  tally: Tally;
  /** What was read from the reply to each prompt. */
  ask<T>(role: BuildRole, prompts: Prompt[], read: ReadAnswer<T>): Promise<(T | Loss)[]>;
}

interface CaptionedClip extends ProbeClip {
  captions: TimedCaption[];
}

interface Draft extends CaptionedClip, Asked {
  id: string;
  task: string;
  openEnded: boolean;
}

export interface WrittenQuestion extends Draft {
  distractors: string[];
}

const LONGEST_CAPTION = 1500;
/** Extra distractors to ask for, since some will repeat the answer or each other. */
const SPARE_DISTRACTORS = 2;

export async function writeQuestions(
  clips: ProbeClip[],
  workshop: Workshop,
): Promise<{ questions: WrittenQuestion[]; warnings: Warning[] }> {
  const captioned = await caption(clips, workshop);
  const drafts = await draft(captioned, workshop);
  const supported = await dropUnsupported(await dropLeaks(drafts, workshop), workshop);
  return { questions: await addDistractors(supported, workshop), warnings: sightWarnings(captioned) };
}

async function caption(clips: ProbeClip[], { ask, tally }: Workshop): Promise<CaptionedClip[]> {
  const prompts = clips.flatMap((clip) =>
    clip.frames.map((frame) => ({
      group: clipName(clip),
      shown: { video: clip.video, frames: [frame] },
      text: CAPTION_PROMPT,
    })),
  );
  const texts = await ask("captioner", prompts, (answer) => {
    const read = readCaption(answer);
    return "text" in read
      ? read.text.slice(0, LONGEST_CAPTION)
      : fault(`A frame has no caption: ${read.failure.replace("--caption-max", "--max")}`);
  });
  let next = 0;
  const results = clips.map((clip) => {
    const own = clip.frames.map(() => at(texts, next++));
    const captions = clip.frames.map(({ time }, index) => ({
      seconds: Math.max(0, time - clip.start),
      text: own[index] as string,
    }));
    return own.find((text) => text instanceof Loss) ?? { ...clip, captions };
  });
  return sift(tally, "captions", clips, results);
}

/** No preflight checks a captioner, so only this check notices a server that drops images. */
function sightWarnings(clips: CaptionedClip[]): Warning[] {
  const texts = new Set(clips.flatMap(({ captions }) => captions.map(({ text }) => text)));
  const message = "The captioner gave every frame one caption. Check with `framegauge doctor` that it sees images.";
  return texts.size === 1 ? [{ reason: "CAPTIONS_ALIKE", message }] : [];
}

/** This step's input is every requested question, so that questions that were never written are counted too. */
async function draft(clips: CaptionedClip[], { ask, tally, settings }: Workshop): Promise<Draft[]> {
  const { tasks, questionsPerTask } = settings;
  const orders = clips.flatMap((clip) => tasks.map((task) => ({ clip, task })));
  const prompts = orders.map(({ clip, task }) => ({
    group: clipName(clip),
    text: questionsPrompt(clip.captions, task, questionsPerTask),
  }));
  const replies = await ask("writer", prompts, readerOf("writer", REPLIES.questions));
  const seen = new Set<string>();
  const slots = orders.flatMap(({ clip, task }, order) =>
    range(questionsPerTask).map((place) => {
      const reply = at(replies, order);
      const unwritten = { ...clip, task: task.name };
      if (reply instanceof Loss) return { subject: unwritten, result: reply };
      const written = reply.questions[place];
      if (!written) return { subject: unwritten, result: dropped("The writer found nothing to ask.") };
      const subject = draftOf(clip, task, {
        question: withScene(written.scene, written.question),
        answer: written.answer,
      });
      // A duplicate is dropped even if it is about another clip: with both clips in one context, it has two answers.
      const isNew = seen.size < seen.add(gistOf(subject.question)).size;
      return { subject, result: isNew ? subject : dropped("An earlier question has the same scene and words.") };
    }),
  );
  return sift(
    tally,
    "questions",
    slots.map(({ subject }) => subject),
    slots.map(({ result }) => result),
  );
}

function draftOf(clip: CaptionedClip, { name: task, openEnded = false }: ProbeTask, asked: Asked): Draft {
  return { ...clip, ...asked, task, openEnded, id: `q-${digestOf([clipName(clip), task, asked]).slice(0, 12)}` };
}

/** Each test is larger than the one before, and gets only the questions that are still open. */
async function dropLeaks(drafts: Draft[], { ask, tally }: Workshop): Promise<Draft[]> {
  const losses = new Map<Draft, Loss>();
  const leak = (guess: string): Loss => dropped(`A blind model answered it: ${quote(guess)}.`);
  for (const one of drafts)
    if (holdsAnswer(one.question, one.answer)) losses.set(one, dropped("The question holds its answer."));

  const open = drafts.filter((one) => !losses.has(one));
  const guesses = await ask(
    "writer",
    open.map((one) => ({ group: clipName(one), text: blindPrompt(one) })),
    readerOf("writer", REPLIES.blind),
  );
  const unclear: { one: Draft; guess: string }[] = [];
  open.forEach((one, index) => {
    const reply = at(guesses, index);
    if (reply instanceof Loss) losses.set(one, reply);
    else if (reply.answer && gistOf(reply.answer) === gistOf(one.answer)) losses.set(one, leak(reply.answer));
    else if (reply.answer) unclear.push({ one, guess: reply.answer });
  });

  const comparisons = unclear.map(({ one, guess }) => ({ group: clipName(one), text: samenessPrompt(one, guess) }));
  const verdicts = await ask("writer", comparisons, readerOf("writer", REPLIES.sameness));
  unclear.forEach(({ one, guess }, index) => {
    const verdict = at(verdicts, index);
    if (verdict instanceof Loss) losses.set(one, verdict);
    else if (verdict.same) losses.set(one, leak(guess));
  });
  return sift(
    tally,
    "blind",
    drafts,
    drafts.map((one) => losses.get(one) ?? one),
  );
}

async function dropUnsupported(drafts: Draft[], { ask, tally }: Workshop): Promise<Draft[]> {
  const prompts = drafts.map((one) => ({
    group: clipName(one),
    shown: { video: one.video, frames: one.frames },
    text: supportPrompt(one),
  }));
  const verdicts = await ask("checker", prompts, readerOf("checker", REPLIES.support));
  const results = verdicts.map((verdict, index) => {
    if (verdict instanceof Loss) return verdict;
    return verdict.supported
      ? at(drafts, index)
      : dropped(`The video does not support it. ${verdict.seen ?? ""}`.trim());
  });
  return sift(tally, "support", drafts, results);
}

async function addDistractors(drafts: Draft[], { ask, tally, settings }: Workshop): Promise<WrittenQuestion[]> {
  const needed = settings.options - 1;
  const prompts = drafts
    .filter(({ openEnded }) => !openEnded)
    .map((one) => ({ group: clipName(one), text: distractorsPrompt(one.captions, one, needed + SPARE_DISTRACTORS) }));
  const replies = await ask("writer", prompts, readerOf("writer", REPLIES.distractors));
  let next = 0;
  const results = drafts.map((one) => {
    if (one.openEnded) return { ...one, distractors: [] };
    const reply = at(replies, next++);
    if (reply instanceof Loss) return reply;
    const usable = usableDistractors(one.answer, reply.distractors);
    if (usable.length < needed)
      return dropped(`It needs ${needed} distinct wrong options, and the writer gave ${usable.length}.`);
    return { ...one, distractors: usable.slice(0, needed) };
  });
  return sift(tally, "distractors", drafts, results);
}
