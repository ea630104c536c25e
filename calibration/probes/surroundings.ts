// Background videos and passages in the manner of the probes, about scenes that no question names.
import { range } from "../../core/base/collections.ts";
import { seededRandom } from "../../core/statistics/random.ts";
import { describeScene } from "./questions.ts";
import type { Scene } from "./scene.ts";
import { dealScene } from "./suite.ts";
import { drawBackgroundTitle } from "./titles.ts";

export interface Background {
  video: string;
  scenes: Scene[];
  fps: number;
}

export const FRAMES_PER_SCENE = 8;
/** 36 and 288 seconds, on either side of the line between the short-video and the long-video context. */
const LENGTHS = { short: { scenes: 9, fps: 2 }, long: { scenes: 36, fps: 1 } };
const PASSAGES = 200;
const SCENES_PER_PASSAGE = 20;

/** This many short videos, and as many long ones. */
export function planBackgrounds(count: number, seed: number): Background[] {
  return Object.entries(LENGTHS).flatMap(([length, { scenes, fps }]) =>
    range(count).map((number) => {
      const name = `${length}-${number + 1}`;
      return { video: `${name}.mp4`, scenes: scenesOf(scenes, seed, name), fps };
    }),
  );
}

export function planPassages(seed: number): string[] {
  const sentencesOn = (scene: Scene): string => `Next comes ${scene.title}. ${describeScene(scene)}`;
  return range(PASSAGES).map((number) =>
    scenesOf(SCENES_PER_PASSAGE, seed, `passage-${number}`).map(sentencesOn).join(" "),
  );
}

function scenesOf(count: number, seed: number, name: string): Scene[] {
  const random = seededRandom(seed, name);
  return range(count).map((turn) => dealScene(drawBackgroundTitle(random), turn, seed, name));
}
