import { at, range } from "../../core/base/collections.ts";
import { optionLetter } from "../../core/evaluation/item.ts";
import { seededRandom } from "../../core/statistics/random.ts";
import {
  answerOf,
  describeScene,
  questionsOf,
  TOPICS,
  topicOf,
  wordDescriptionRequest,
  wordQuestion,
} from "./questions.ts";
import { COLOURS, COUNTS, DIRECTIONS, namesOf, type Scene, SHAPES, SIDES, WORD_FAMILIES } from "./scene.ts";
import { drawTitles } from "./titles.ts";

/** A row of a dataset file. */
export interface ProbeRow {
  id: string;
  video: string;
  question: string;
  options?: string[];
  answer: string;
  task: string;
  label_source: "generated";
}

export interface Probe {
  video: string;
  scene: Scene;
  rows: ProbeRow[];
  description: ProbeRow;
}

const OPTIONS = 4;

export function planSuite(clips: number, seed: number): Probe[] {
  return drawTitles(clips, seededRandom(seed, "titles")).map((title, clip) => {
    // Every other clip is asked the same three tasks, so each half has its own decks.
    const scene = dealScene(title, Math.floor(clip / 2), seed, clip % 2);
    const name = `clip-${String(clip + 1).padStart(4, "0")}`;
    const video = `${name}.mp4`;
    const rowOf = (
      about: string,
      task: string,
      asked: Pick<ProbeRow, "question" | "options" | "answer">,
    ): ProbeRow => ({
      id: `${name}-${about}`,
      video,
      ...asked,
      task,
      label_source: "generated",
    });
    const rows = questionsOf(clip).map((question) => {
      const topic = topicOf(question);
      const truth = answerOf(scene, topic) as string;
      const family = topic.families.find((answers) => answers.includes(truth)) ?? [];
      const distractors = seededRandom(seed, "distractors", question)
        .shuffled(family.filter((answer) => answer !== truth))
        .slice(0, OPTIONS - 1);
      const place = placeOfTruth(question, seed);
      const options = distractors.toSpliced(place, 0, truth);
      return rowOf(topic.about, topic.task, {
        question: wordQuestion(title, topic),
        options,
        answer: optionLetter(place),
      });
    });
    const asked = { question: wordDescriptionRequest(title), answer: describeScene(scene) };
    return { video, scene, rows, description: rowOf("description", "description", asked) };
  });
}

/** Each fact is dealt on its own, so that none tells of another, or of the title. */
export function dealScene(title: string, turn: number, ...labels: (string | number)[]): Scene {
  return {
    title,
    colour: deal(namesOf(COLOURS), turn, ...labels, "colours"),
    shape: deal(namesOf(SHAPES), turn, ...labels, "shapes"),
    count: deal(COUNTS, turn, ...labels, "counts"),
    direction: deal(namesOf(DIRECTIONS), turn, ...labels, "directions"),
    word: deal(WORD_FAMILIES.flat(), turn, ...labels, "words"),
    side: deal(namesOf(SIDES), turn, ...labels, "sides"),
  };
}

/** Deals from a deck that is shuffled anew when it runs out, so that every value comes about as often. */
function deal<T>(deck: readonly T[], turn: number, ...labels: (string | number)[]): T {
  return at(seededRandom(...labels, Math.floor(turn / deck.length)).shuffled(deck), turn % deck.length);
}

/** Each task has its own deck of letters, so that they are balanced within it and overall. */
function placeOfTruth(question: number, seed: number): number {
  return deal(range(OPTIONS), Math.floor(question / TOPICS.length), seed, "letters", question % TOPICS.length);
}
