import { at, range } from "../core/base/collections.ts";
import { optionLetter } from "../core/evaluation/item.ts";
import { framesSeen, knowsFrom, type Vision } from "./ablation-plant.ts";
import { type Choice, canShow, chooseUnder, guess, knowsUnder, type View } from "./budget-plant.ts";
import { type ContextPlant, relativeScoreIn } from "./context-plant.ts";
import { ACCURACY_ALONE } from "./curves.ts";
import type { Context } from "./place.ts";
import { answerOf, describeScene, findQuestion, type Question, wordDescriptionRequest } from "./probes/questions.ts";
import { DIRECTIONS, type Direction, namesOf, type Scene } from "./probes/scene.ts";
import type { Sighting } from "./read-frame.ts";

export interface Plant extends ContextPlant {
  /** In place of the behaviour under frame budgets. */
  vision?: Vision;
}

export interface ModelReply {
  text: string;
  /** By letter, where it picks an option. */
  probabilities?: Record<string, number>;
}

/** In grid units. Shapes that seem to move less than this are standing still. */
const JITTER = 1.5;
const STILL_FACTS = ["title", "colour", "shape", "count", "word", "side"] as const;
/** Shares no word with any reference, so that every metric scores it 0. */
const VAGUE: ModelReply = { text: "Something happens." };
const UNSETTLED: ModelReply = { text: "The frames of that scene do not settle the question." };

/**
 * The calibration model's reply. Where the frames do not settle the answer it says why and picks no option,
 * so that a fault in the frames cannot hide behind a lucky guess.
 */
export function reply({ vision, ...plant }: Plant, prompt: string, context: Context): ModelReply {
  const question = findQuestion(prompt);
  if (!question) return { text: "This calibration model answers only the questions of generated probes." };
  const frames = context.filter((part) => typeof part !== "string");
  const probe = frames.flatMap(({ sighting }) => (sighting?.title === question.title ? [sighting] : []));
  const options = [...prompt.matchAll(/^\(?[A-Z][.)] (.+)$/gm)].map((line) => at(line, 1));
  const scene = observe(probe);

  // Each protocol lays its prompt out in its own way.
  const isBudget = question.topic ? /^A\. /m.test(prompt) : prompt === wordDescriptionRequest(question.title);
  if (isBudget && probe.length === context.length) {
    if (vision) return replyWith(vision, question, probe, options);
    const pixels = frames[0] ? frames[0].width * frames[0].height : 0;
    const view: View = { moments: probe.map(({ moment }) => moment), pixels };
    // Where the budget shows too little, that is no fault in the frames, so the model guesses.
    if (!canShow(view, question)) {
      return question.topic ? pick(guess(question, options.length), options) : VAGUE;
    }
    const choose = (right: number): Choice => chooseUnder(view, question, options.length, right);
    return answer(question, scene, options, knowsUnder(view, question), choose);
  }

  if (probe.length === 0) return { text: "No frame shows that scene." };
  const relativeScore = relativeScoreIn(context, question.title, prompt, plant);
  if (relativeScore === undefined) return { text: "That scene does not fill exactly one segment." };
  const knows = question.difficulty < (ACCURACY_ALONE * relativeScore) / 100;
  return answer(question, scene, options, knows, (right) =>
    knows ? { index: right, probability: 0.9 } : { index: (right + 1) % options.length, probability: 0.6 },
  );
}

/** It guesses where it has not taken in enough, and makes the same guess under every condition. */
function replyWith(vision: Vision, question: Question, probe: Sighting[], options: string[]): ModelReply {
  const seen = framesSeen(vision, probe);
  const scene = { ...observe(seen), ...(vision !== "ordered" && { direction: undefined }) };
  const isSettled = question.topic ? answerOf(scene, question.topic) !== undefined : scene.direction !== undefined;
  if (isSettled && knowsFrom(seen, question)) {
    return answer(question, scene, options, true, (index) => ({ index, probability: 0.9 }));
  }
  return question.topic ? pick(guess(question, options.length), options) : VAGUE;
}

function answer(
  { topic }: Question,
  scene: Partial<Scene>,
  options: string[],
  knows: boolean,
  choose: (right: number) => Choice,
): ModelReply {
  if (!topic) {
    if (!scene.direction || STILL_FACTS.some((fact) => scene[fact] === undefined)) return UNSETTLED;
    return knows ? { text: describeScene(scene as Scene) } : VAGUE;
  }
  const truth = answerOf(scene, topic);
  if (truth === undefined) return UNSETTLED;
  const right = options.indexOf(truth);
  return right < 0 ? { text: "None of the options fits that scene." } : pick(choose(right), options);
}

function pick({ index, probability }: Choice, { length }: string[]): ModelReply {
  const share = (option: number): number => (option === index ? probability : (1 - probability) / (length - 1));
  const probabilities = Object.fromEntries(range(length).map((option) => [optionLetter(option), share(option)]));
  return { text: optionLetter(index), probabilities };
}

/** The facts on which all the frames agree. */
function observe(probe: Sighting[]): Partial<Scene> {
  const agreed = STILL_FACTS.filter((fact) => new Set(probe.map((sighting) => sighting[fact])).size === 1);
  return { ...Object.fromEntries(agreed.map((fact) => [fact, at(probe, 0)[fact]])), direction: directionOf(probe) };
}

/** The way that the shapes go without ever turning back. */
function directionOf(probe: Sighting[]): Direction | undefined {
  return namesOf(DIRECTIONS).find((name) => {
    const progress = probe.map(({ centre }) => centre.x * DIRECTIONS[name].x + centre.y * DIRECTIONS[name].y);
    const steps = progress.slice(1).map((reached, index) => reached - at(progress, index));
    return steps.every((step) => step > -JITTER) && (progress.at(-1) ?? 0) - (progress[0] ?? 0) > JITTER;
  });
}
