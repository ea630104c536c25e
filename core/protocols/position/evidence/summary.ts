import type { DetectableDip, Obstacle, PositionReport } from "../../../../protos/types.ts";
import { at } from "../../../base/collections.ts";
import { counted, formatPercent, formatPValue, formatScore, someOf } from "../../../base/wording.ts";
import { MIN_CLIPS } from "../../../statistics/jackknife.ts";
import { partOfContext } from "../weak-positions.ts";

/** A P_mean that is surely below this is worth a mention even when the curve is level. */
const NOTABLE_P_MEAN = 95;

/** What was found and what to do about it, as the body of a sentence. */
export function positionFinding(position: PositionReport, segments?: number): string {
  const { verdict, obstacle } = position.evidence;
  if (position.byTask.length === 0) return "no item has a result under every condition, so fix the faults and retry";
  if (obstacle) return OBSTACLES[obstacle](position);
  return verdict === "biased" ? bias(position, segments) : noBias(position);
}

const OBSTACLES: Record<Obstacle, (position: PositionReport) => string> = {
  "at-chance": ({ sMeta, accuracies, evidence }) =>
    `the curve means nothing, because accuracy ${sMeta === undefined ? "at the best position" : "with the probe alone"} ` +
    `(${formatPercent(sMeta ?? Math.max(...accuracies))}) cannot be told from guessing or repeating one letter ` +
    `(${formatPercent(evidence.chanceAccuracy)}), so check the model, its prompt and that it gets the frames`,
  unanswered: ({ evidence }) =>
    `the curve means nothing, because ${formatPercent(evidence.unanswered)} of the replies hold no answer, ` +
    "so read some of them and fix the prompt or the token limit",
  "near-zero": ({ sMeta, accuracies }) =>
    `the curve means nothing, because the replies score next to nothing (${formatPercent(sMeta ?? Math.max(...accuracies))}), ` +
    "so read some of them beside their references",
  unchanging: () =>
    "the curve means nothing, because no item's score depends on what the model is shown, " +
    "so check that it gets the frames and gives no stock reply",
  "only-totals": () =>
    "totals cannot tell bias from noise, so analyse the results of each item before you act on this curve",
  "too-few-clips": ({ evidence }) =>
    `${counted(evidence.clips ?? 0, "clip")} cannot tell bias from noise, so run at least ${MIN_CLIPS} before you act on this curve`,
  "too-few-positions": () =>
    "there is no curve to test, so run two positions or more (for a frame budget, write 8f and not 8)",
};

function bias(position: PositionReport, segments = Math.max(...position.positions)): string {
  const { positions, relativeScores, accuracies, evidence } = position;
  const [measure, values] = relativeScores.length > 0 ? ["RS", relativeScores] : ["the score", accuracies];
  const [best, worst] = [values.indexOf(Math.max(...values)), values.indexOf(Math.min(...values))];
  const place = (index: number): string => `${formatScore(values[index], 1)} at position ${positions[index]}`;
  const part = partOfContext(at(positions, worst), segments);
  return (
    `position matters (${formatPValue(evidence.pValue)}): ${measure} is ${place(worst)} against ${place(best)}, ` +
    `so look at how the model handles the ${part} of its context`
  );
}

function noBias({ pMean, evidence }: PositionReport): string {
  const finding = `no effect of position was found (${formatPValue(evidence.pValue)})`;
  const tasks = evidence.byTask.filter(({ verdict }) => verdict === "biased").map(({ task }) => `"${task}"`);
  if (tasks.length > 0) return `${finding} overall, but position matters within ${someOf(tasks)}, so look there`;
  const cost =
    pMean !== undefined && (evidence.pMean?.high ?? 100) < NOTABLE_P_MEAN
      ? `context costs ${formatScore(100 - pMean, 1)} points of RS on average, but `
      : "";
  if (!evidence.detectableDip) return `${finding}, so do not act on the curve's shape`;
  const dip = describeDip(evidence.detectableDip);
  const missed = dip ? `anything less than ${dip}` : "even a deep dip";
  return `${cost}${finding}, so do not act on the curve's shape; ${missed} could have been missed`;
}

/** "a dip of 3.6 points of RS in the middle (5.4 at one position)", if any could be found. */
export function describeDip({ middle, onePosition }: DetectableDip): string | undefined {
  const [first, second] = [
    ...(middle === undefined ? [] : [{ depth: formatScore(middle, 1), place: "in the middle" }]),
    ...(onePosition === undefined ? [] : [{ depth: formatScore(onePosition, 1), place: "at one position" }]),
  ];
  return (
    first && `a dip of ${first.depth} points of RS ${first.place}${second ? ` (${second.depth} ${second.place})` : ""}`
  );
}
