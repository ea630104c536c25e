// The text-only baseline of Video-LevelGauge (arXiv 2508.19650, table 1): what the questions give away.
import type { BlindFigures, BlindReport } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { formatInterval, formatScore, someOf } from "../../base/wording.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { scoresOf, type Tally } from "../../evaluation/tally.ts";
import { chanceOf } from "../../scoring/chance.ts";
import { intervalAround } from "../../statistics/interval.ts";
import { jackknife } from "../../statistics/jackknife.ts";
import { taskWeights, totalsOf } from "../../statistics/scores.ts";
import { MOST_UNANSWERED, unansweredShare } from "./evidence/evidence.ts";

export function analyseBlind({ items }: Tally): BlindReport | undefined {
  if (items.length === 0) return undefined;
  const tasks = [...groupBy(items, (row) => at(row, 0).task)];
  return { overall: figuresOf(items), byTask: Object.fromEntries(tasks.map(([task, own]) => [task, figuresOf(own)])) };
}

function figuresOf(rows: TrialResult[][]): BlindFigures {
  const [items, trials] = [scoresOf({ items: rows }), rows.flat()];
  const estimate = jackknife(items)((curve) => at(curve, 0));
  const isOpenEnded = trials.some(({ outcome, options }) => outcome === "scored" || options?.length === 0);
  const chance = isOpenEnded ? undefined : chanceOf(items, trials, 0);
  const unanswered = unansweredShare(trials);
  // A model that declines to guess may know more than it says.
  const aboveChance = chance?.beaten === false && unanswered > MOST_UNANSWERED ? undefined : chance?.beaten;
  return {
    items: items.length,
    unanswered,
    accuracy: 100 * at(totalsOf(items, taskWeights(items)), 0),
    ...(estimate && { interval: intervalAround(estimate) }),
    ...(chance && { chanceAccuracy: chance.accuracy }),
    ...(aboveChance !== undefined && { aboveChance }),
  };
}

/** What was found and what to do about it, as the body of a sentence. */
export function blindFinding(blind: BlindReport | undefined): string {
  if (!blind) return "no item has a result, so fix the faults and retry";
  const { accuracy, interval, chanceAccuracy, aboveChance, unanswered } = blind.overall;
  const score = `without any video the model scores ${formatScore(accuracy, 1)}%${interval ? ` (95%: ${formatInterval(interval)})` : ""}`;
  if (chanceAccuracy === undefined) return `${score}, so read its scores with video against that floor`;
  const chance = `chance (${formatScore(chanceAccuracy, 1)}%)`;
  if (aboveChance) return `${score}, which is above ${chance}, so some questions give their answers away`;
  if (unanswered > MOST_UNANSWERED) {
    return `${score}, but ${formatScore(unanswered, 1)}% of its replies hold no answer, so tell it in the prompt to guess`;
  }
  if (aboveChance === undefined) return `${score}, on too few clips to tell it from ${chance}`;
  const tasks = Object.entries(blind.byTask).flatMap(([task, own]) => (own.aboveChance ? `"${task}"` : []));
  const advice =
    tasks.length > 0
      ? `except within ${someOf(tasks)}, so look at those questions`
      : "so nothing shows that the questions give their answers away";
  return `${score}, which is not clearly above ${chance}, ${advice}`;
}
