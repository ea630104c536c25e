// Whether replies get longer, cut, refused or less sure with the position.
import type { ReplyMeasure, ReplyTrend } from "../../../../protos/types.ts";
import { at } from "../../../base/collections.ts";
import type { TrialResult } from "../../../evaluation/results.ts";
import { adjustPValues } from "../../../statistics/false-discovery.ts";
import { MIN_CLIPS } from "../../../statistics/jackknife.ts";
import { curveOf, type ItemScores } from "../../../statistics/scores.ts";
import { flipTest, SIGNIFICANCE } from "../evidence/flip-test.ts";

/** A curve is in percent, so each value is a hundredth of what is reported. */
const MEASURES: Record<ReplyMeasure, (trial: TrialResult) => number | undefined> = {
  length: ({ replyTokens }) => replyTokens && replyTokens / 100,
  truncated: ({ outcome }) => Number(outcome === "truncated"),
  refused: ({ outcome }) => Number(outcome === "refused"),
  margin({ optionProbabilities = {} }) {
    const [first, second = 0] = Object.values(optionProbabilities).sort((a, b) => b - a);
    return first === undefined ? undefined : first - second;
  },
};

/** Each row is an item's trials, of which the last are at the positions. A measure that is always 0 is left out. */
export function replyTrends(rows: TrialResult[][], positions: number[]): ReplyTrend[] {
  const found = (Object.keys(MEASURES) as ReplyMeasure[]).flatMap((measure) => {
    const items = measured(rows, MEASURES[measure]);
    if (!items.some(({ scores }) => scores.some(Boolean))) return [];
    const canTest = positions.length > 1 && new Set(items.map(({ clip }) => clip)).size >= MIN_CLIPS;
    return [{ measure, curve: curveOf(items), pValue: canTest ? flipTest(items, positions).pValue : undefined }];
  });
  const adjusted = adjustPValues(found.flatMap(({ pValue }) => pValue ?? []));
  return found.map(({ measure, curve, pValue: own }) => {
    const pValue = own === undefined ? undefined : adjusted.shift();
    return {
      measure,
      ...(curve.length > positions.length && { alone: curve[0] }),
      byPosition: curve.slice(-positions.length),
      ...(pValue !== undefined && { pValue }),
      differs: pValue !== undefined && pValue <= SIGNIFICANCE,
    };
  });
}

/** The items that have the measure under every condition. */
function measured(rows: TrialResult[][], measure: (trial: TrialResult) => number | undefined): ItemScores[] {
  return rows.flatMap((trials) => {
    const { item, clip, task } = at(trials, 0);
    const scores = trials.flatMap((trial) => measure(trial) ?? []);
    return scores.length === trials.length ? [{ item, clip, task, scores }] : [];
  });
}
