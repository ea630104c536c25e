// Replaces the test against chance, since free text has no chance level.
import type { Obstacle } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { type ItemScores, taskWeights, totalsOf } from "../../statistics/scores.ts";

/** Below this, RS is a ratio of stray words. */
export const LEAST_SCORE = 0.05;
/** A generic reply earns the same credit under every condition. Above this, the model is simply right each time. */
const MOST_FOR_A_STOCK_REPLY = 2 / 3;

/** `column` is the condition under which the model should do best. */
export function scoreObstacles(items: ItemScores[], column: number): [Obstacle, boolean][] {
  const best = at(totalsOf(items, taskWeights(items)), column);
  const neverChanges = items.every(({ scores }) => scores.length > 1 && scores.every((score) => score === scores[0]));
  return [
    ["near-zero", best < LEAST_SCORE],
    ["unchanging", neverChanges && best <= MOST_FOR_A_STOCK_REPLY],
  ];
}
