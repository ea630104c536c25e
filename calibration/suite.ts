import { at, range } from "../core/collections.ts";
import { optionLetter } from "../core/item.ts";
import { seededRandom } from "../core/statistics/random.ts";
import { questionsOf, TOPICS, topicOf, wordQuestion } from "./questions.ts";
import { COLOURS, COUNTS, DIRECTIONS, namesOf, type Scene, SHAPES } from "./scene.ts";
import { drawTitles } from "./titles.ts";

/** A row of the dataset file. */
export interface ProbeRow {
  id: string;
  video: string;
  question: string;
  options: string[];
  answer: string;
  task: string;
}

export interface Probe {
  video: string;
  scene: Scene;
  rows: ProbeRow[];
}

const OPTIONS = 4;

export function planSuite(clips: number, seed: number): Probe[] {
  return drawTitles(clips, seededRandom(seed, "titles")).map((title, clip) => {
    const scene: Scene = {
      title,
      colour: deal(namesOf(COLOURS), clip, seed, "colours"),
      shape: deal(namesOf(SHAPES), clip, seed, "shapes"),
      count: deal(COUNTS, clip, seed, "counts"),
      direction: deal(namesOf(DIRECTIONS), clip, seed, "directions"),
    };
    const name = `clip-${String(clip + 1).padStart(4, "0")}`;
    const video = `${name}.mp4`;
    const rows = questionsOf(clip).map((question): ProbeRow => {
      const topic = topicOf(question);
      const truth = String(scene[topic.about]);
      const distractors = seededRandom(seed, "distractors", question)
        .shuffled(topic.answers.filter((answer) => answer !== truth))
        .slice(0, OPTIONS - 1);
      const place = placeOfTruth(question, seed);
      return {
        id: `${name}-${topic.about}`,
        video,
        question: wordQuestion(title, topic),
        options: distractors.toSpliced(place, 0, truth),
        answer: optionLetter(place),
        task: topic.task,
      };
    });
    return { video, scene, rows };
  });
}

/** Deals from a deck that is shuffled anew when it runs out, so that every value comes about as often. */
function deal<T>(deck: readonly T[], turn: number, ...labels: (string | number)[]): T {
  return at(seededRandom(...labels, Math.floor(turn / deck.length)).shuffled(deck), turn % deck.length);
}

/** Shuffled Latin squares of tasks by letters, so that the letters are balanced overall and within each task. */
function placeOfTruth(question: number, seed: number): number {
  const shift = deal(range(OPTIONS), Math.floor(question / TOPICS.length), seed, "letters");
  return (question + shift) % OPTIONS;
}
