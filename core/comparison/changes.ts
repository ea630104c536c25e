import type { Change, Changes } from "../../protos/types.ts";
import { jackknife, marginOf, pairedJackknife, type Statistic } from "../statistics/jackknife.ts";
import { type ItemScores, taskWeights, totalsOf } from "../statistics/scores.ts";
import * as figures from "./statistics.ts";
import type { Columns } from "./table.ts";

const EACH_SIDE = 0.975;

/** How each figure moved. Needs one item or more. */
export function changesOf(columns: Columns, baseline: ItemScores[], candidate: ItemScores[]): Changes {
  const [before, after] = [curveOf(baseline), curveOf(candidate)];
  const paired = pairedJackknife(baseline, candidate);

  const plain = (statistic: Statistic | undefined): Change | undefined =>
    changeOf(statistic?.(before), statistic?.(after));
  const corrected = (statistic: Statistic | undefined): Change | undefined =>
    statistic && changeOf(jackknife(baseline)(statistic)?.corrected, jackknife(candidate)(statistic)?.corrected);

  function withInterval(statistic: Statistic | undefined, measure = plain): Change | undefined {
    const change = measure(statistic);
    const estimate = statistic && paired(statistic);
    if (!change || !estimate) return change;
    const margin = marginOf(estimate, EACH_SIDE);
    return { ...change, interval: { low: change.difference - margin, high: change.difference + margin } };
  }

  return {
    sMeta: withInterval(figures.sMeta(columns)),
    pMean: withInterval(figures.pMean(columns)),
    middleDip: withInterval(figures.middleDip(columns)),
    tilt: withInterval(figures.tilt(columns)),
    correctedPVar: withInterval(figures.pVar(columns), corrected),
    pVar: plain(figures.pVar(columns)),
    pRan: plain(figures.pRan(columns)),
    composite: plain(figures.composite(columns)),
    worstPosition: plain(figures.worstPosition(columns)),
    byPosition: columns.positions.map((position) => ({
      position,
      accuracy: withInterval(figures.accuracyAt(columns, position)),
      relativeScore: withInterval(figures.relativeScoreAt(columns, position)),
    })),
  };
}

function curveOf(items: ItemScores[]): number[] {
  return totalsOf(items, taskWeights(items)).map((share) => 100 * share);
}

function changeOf(baseline = Number.NaN, candidate = Number.NaN): Change | undefined {
  const difference = candidate - baseline;
  return Number.isFinite(difference) ? { baseline, candidate, difference } : undefined;
}
