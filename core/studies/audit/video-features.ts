// Motion and intensity of a clip, from small grey copies of the frames that were sampled of it.
import type { BudgetReport } from "../../../protos/types.ts";
import { at, range } from "../../base/collections.ts";
import { mean, variance } from "../../statistics/summary.ts";

export const VIDEO_FEATURES = [
  "brightness",
  "brightness-variation",
  "contrast",
  "detail",
  "motion",
  "motion-variation",
  "peak-motion",
  "scene-changes",
];

/** A copy is this many pixels each way, whatever the frame's shape. */
export const GREY_SIDE = 64;
/** If a clip has more frames, this many are taken at even steps. */
export const FRAMES_MEASURED = 16;

const HISTOGRAM_BINS = 16;
/** The share of the pixels that must move to other bins. */
const SCENE_CHANGE = 0.3;

/** The cheapest step of the ladder with enough frames, or else the one with the most. */
export function measuredCondition({ conditions, ladder }: BudgetReport): string | undefined {
  const steps = conditions.filter(({ condition, frames }) => frames > 0 && ladder.includes(condition));
  const enough = Math.min(FRAMES_MEASURED, Math.max(...steps.map(({ frames }) => frames)));
  return steps.find(({ frames }) => frames >= enough)?.condition;
}

/** In the order of VIDEO_FEATURES: percentages of the grey scale, and for scene changes of the steps between frames. */
export function videoFeatures(frames: Uint8Array[]): number[] {
  const pictures = frames.map((frame) => Array.from(frame, (level) => level / 2.55));
  const brightness = pictures.map(mean);
  const histograms = frames.map(histogramOf);
  const steps = range(frames.length - 1);
  const orStill = (values: number[]): number[] => (values.length > 0 ? values : [0]);
  const motion = orStill(steps.map((step) => distance(at(pictures, step), at(pictures, step + 1))));
  const moved = steps.map((step) => (HISTOGRAM_BINS * distance(at(histograms, step), at(histograms, step + 1))) / 2);
  return [
    mean(brightness),
    Math.sqrt(variance(brightness)),
    mean(pictures.map((picture) => Math.sqrt(variance(picture)))),
    mean(pictures.map(detailOf)),
    mean(motion),
    Math.sqrt(variance(motion)),
    Math.max(...motion),
    100 * mean(orStill(moved.map((share) => Number(share >= SCENE_CHANGE)))),
  ];
}

function distance(a: number[], b: number[]): number {
  return mean(a.map((value, index) => Math.abs(value - (b[index] as number))));
}

/** The mean difference between a pixel and its neighbours to the right and below. */
function detailOf(picture: number[]): number {
  let total = 0;
  for (let pixel = 0; pixel < picture.length - GREY_SIDE; pixel++) {
    if ((pixel + 1) % GREY_SIDE === 0) continue;
    const level = picture[pixel] as number;
    total +=
      Math.abs(level - (picture[pixel + 1] as number)) + Math.abs(level - (picture[pixel + GREY_SIDE] as number));
  }
  return total / (2 * (GREY_SIDE - 1) ** 2);
}

function histogramOf(frame: Uint8Array): number[] {
  const shares = range(HISTOGRAM_BINS).fill(0);
  for (const level of frame) (shares[(level * HISTOGRAM_BINS) >> 8] as number) += 1 / frame.length;
  return shares;
}
