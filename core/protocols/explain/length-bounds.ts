// The rule of NoLiMa (arXiv 2502.05167), with bounds: up to what length does the model keep 85% of its accuracy alone?
import { at } from "../../base/collections.ts";
import { lowerBoundOf, upperBoundOf } from "../../statistics/bounds.ts";
import { type JackknifeEstimate, jackknife, type Statistic } from "../../statistics/jackknife.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import { mean } from "../../statistics/summary.ts";
import { ALONE } from "../position/conditions.ts";
import { lengthOf } from "./conditions.ts";

/** In percent. */
export const KEPT = 85;
const ALPHA = 0.025;

export interface Length {
  segments: number;
  /** These three are statistics of a table that has the given conditions. */
  alone: Statistic;
  accuracy: Statistic;
  /** Above 0 where the model keeps enough. */
  surplus: Statistic;
}

/** Shortest first. */
export function lengthsIn(conditions: string[]): Length[] {
  if (!conditions.includes(ALONE)) return [];
  const alone: Statistic = (means) => at(means, conditions.indexOf(ALONE));
  const all = [...new Set(conditions.flatMap((condition) => lengthOf(condition) ?? []))].sort((a, b) => a - b);
  return all.map((segments) => {
    const columns = conditions.flatMap((condition, column) => (lengthOf(condition) === segments ? column : []));
    const accuracy: Statistic = (means) => mean(columns.map((column) => at(means, column)));
    return { segments, alone, accuracy, surplus: (means) => accuracy(means) - (KEPT / 100) * alone(means) };
  });
}

/** In segments. `atLeast` needs no correction, since a length counts only if all shorter ones do. */
export function boundLengths(
  items: ItemScores[],
  lengths: Length[],
  isBinary: boolean,
): { atLeast: number; under?: number } {
  const estimate = jackknife(items);
  const kind = { isBinary, isFixed: false };
  const test = ({ surplus }: Length, passes: (found: JackknifeEstimate) => boolean): boolean => {
    const found = estimate(surplus);
    return found !== undefined && passes(found);
  };
  const firstOpen = lengths.findIndex((length) => !test(length, (found) => lowerBoundOf(found, ALPHA, kind) > 0));
  const held = firstOpen < 0 ? lengths : lengths.slice(0, firstOpen);
  const under = lengths.find((length) =>
    test(length, (found) => upperBoundOf(found, ALPHA / lengths.length, kind) < 0),
  );
  return { atLeast: held.at(-1)?.segments ?? 1, under: under?.segments };
}
