import { at, range } from "../core/collections.ts";
import { COLOURS, COUNTS, DIRECTIONS, namesOf, SHAPES } from "./scene.ts";
import { CLIPS_PER_ROUND, placeInRound } from "./titles.ts";

/** A kind of question. `task` is its name in Video-LevelGauge, and `about` the fact of the scene that answers it. */
export interface Topic {
  task: string;
  about: "colour" | "shape" | "count" | "direction";
  wording: string;
  answers: string[];
}

export const TOPICS: Topic[] = [
  { task: "AP", about: "colour", wording: "what colour are the objects?", answers: namesOf(COLOURS) },
  { task: "OR", about: "shape", wording: "what shape are the objects?", answers: namesOf(SHAPES) },
  { task: "CP", about: "count", wording: "how many objects are there?", answers: COUNTS.map(String) },
  { task: "AR", about: "direction", wording: "which way do the objects move?", answers: namesOf(DIRECTIONS) },
];

const QUESTIONS_PER_CLIP = 3;
const QUESTIONS_PER_ROUND = CLIPS_PER_ROUND * QUESTIONS_PER_CLIP;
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

export interface Question {
  title: string;
  topic: Topic;
  /** From 0 to 1. A round of the suite holds each of its evenly spaced values once. */
  difficulty: number;
}

/** Finds a question of a generated suite in a prompt. */
export function findQuestion(prompt: string): Question | undefined {
  const title = /In the scene titled "([A-Z]{5} [A-Z]{5})"/.exec(prompt)?.[1] ?? "";
  const clip = placeInRound(title);
  if (clip === undefined) return undefined;
  const question = questionsOf(clip).find((number) => prompt.includes(wordQuestion(title, topicOf(number))));
  if (question === undefined) return undefined;
  const rank = (question * RANK_STRIDE) % QUESTIONS_PER_ROUND;
  return { title, topic: topicOf(question), difficulty: (rank + 0.5) / QUESTIONS_PER_ROUND };
}
