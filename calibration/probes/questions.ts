import { at, range } from "../../core/base/collections.ts";
import { COLOURS, COUNTS, DIRECTIONS, namesOf, type Scene, SHAPES, SIDES, WORD_FAMILIES } from "./scene.ts";
import { CLIPS_PER_ROUND, placeInRound } from "./titles.ts";

/** A kind of question. `task` is its name in Video-LevelGauge, and `about` the fact of the scene that answers it. */
export interface Topic {
  task: string;
  about: Exclude<keyof Scene, "title">;
  wording: string;
  /** The right answer is as likely to be any of its family, so the options do not give it away. */
  families: string[][];
}

export const TOPICS: Topic[] = [
  { task: "AP", about: "colour", wording: "what colour are the moving shapes?", families: [namesOf(COLOURS)] },
  { task: "OR", about: "shape", wording: "what kind of shape is moving?", families: [namesOf(SHAPES)] },
  { task: "RR", about: "side", wording: "where is the small white sign?", families: [Object.values(SIDES)] },
  { task: "CP", about: "count", wording: "how many coloured shapes are there?", families: [COUNTS.map(String)] },
  { task: "AR", about: "direction", wording: "which way do the shapes move?", families: [namesOf(DIRECTIONS)] },
  { task: "OCR", about: "word", wording: "which word is on the small white sign?", families: WORD_FAMILIES },
];

const QUESTIONS_PER_CLIP = 3;
export const QUESTIONS_PER_ROUND = CLIPS_PER_ROUND * QUESTIONS_PER_CLIP;
/** Shares no factor with the size of a round, and is about 0.4 of it, so that neighbours get ranks far apart. */
const RANK_STRIDE = 49;

/** The numbers of a clip's questions, counted through the suite. */
export function questionsOf(clip: number): number[] {
  return range(QUESTIONS_PER_CLIP).map((slot) => clip * QUESTIONS_PER_CLIP + slot);
}

/** Topics take turns, so that the tasks are of one size. */
export function topicOf(question: number): Topic {
  return at(TOPICS, question % TOPICS.length);
}

export function wordQuestion(title: string, topic: Topic): string {
  return `In the scene titled "${title}", ${topic.wording}`;
}

/** Undefined where the scene is not known well enough. */
export function answerOf(scene: Partial<Scene>, { about }: Topic): string | undefined {
  return about === "side" ? scene.side && SIDES[scene.side] : scene[about]?.toString();
}

/** It stands alone in the budget protocol, and inside a sentence of the position protocol's prompt. */
export function wordDescriptionRequest(title: string): string {
  return `The scene titled "${title}". Describe its shapes, their motion and its sign`;
}

export function describeScene({ count, colour, shape, direction, side, word }: Scene): string {
  const number = at(["Two", "Three", "Four", "Five", "Six"], COUNTS.indexOf(count));
  const shapes = shape === "cross" ? "crosses" : `${shape}s`;
  return `${number} ${colour} ${shapes} move ${direction}. A white sign ${SIDES[side]} reads ${word}.`;
}

export interface Question {
  title: string;
  /** Absent from a request for a description. */
  topic?: Topic;
  /** From 0 to 1. A round's questions hold each of their evenly spaced values once, and so do its descriptions. */
  difficulty: number;
}

/** Finds a question of a generated suite in a prompt. */
export function findQuestion(prompt: string): Question | undefined {
  const title = /[Tt]he scene titled "([A-Z]{5} [A-Z]{5})"/.exec(prompt)?.[1] ?? "";
  const clip = placeInRound(title);
  if (clip === undefined) return undefined;
  if (prompt.includes(wordDescriptionRequest(title))) return { title, difficulty: spread(clip, CLIPS_PER_ROUND) };
  const question = questionsOf(clip).find((number) => prompt.includes(wordQuestion(title, topicOf(number))));
  if (question === undefined) return undefined;
  return { title, topic: topicOf(question), difficulty: spread(question, QUESTIONS_PER_ROUND) };
}

function spread(number: number, count: number): number {
  return (((number * RANK_STRIDE) % count) + 0.5) / count;
}
