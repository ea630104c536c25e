import type { Change, Changes } from "../../protos/types.ts";
import * as budget from "../protocols/budget/statistics.ts";
import { type Columns, weighed } from "../protocols/common/score-table.ts";
import * as figures from "../protocols/position/statistics.ts";
import { jackknife, marginOf, pairedJackknife, type Statistic } from "../statistics/jackknife.ts";
import { curveOf, type ItemScores } from "../statistics/scores.ts";

const EACH_SIDE = 0.975;

/** How each figure moved. Needs one item or more. */
export function changesOf(columns: Columns, baselineItems: ItemScores[], candidateItems: ItemScores[]): Changes {
  const [baseline, candidate] = [weighed(columns, baselineItems), weighed(columns, candidateItems)];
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
    meanAccuracy: withInterval(figures.meanAccuracy(columns)),
    unparsed: withInterval(figures.shareOf("unparsed")(columns)),
    truncated: withInterval(figures.shareOf("truncated")(columns)),
    refused: withInterval(figures.shareOf("refused")(columns)),
    budget: columns.grid && {
      byCondition: columns.grid.budgets.map((condition) => ({
        condition,
        accuracy: withInterval(figures.accuracyAt(columns, condition)) as Change,
      })),
      bestFixed: plain(budget.bestFixed(columns)),
      headroom: plain(budget.headroom(columns)),
      oracle: withInterval(budget.oracle(columns)),
      confusion: withInterval(budget.confusion(columns)),
      textOverwrite: withInterval(budget.textOverwrite(columns)),
      regressionRate: withInterval(budget.regressionRate(columns)),
    },
  };
}

function changeOf(baseline = Number.NaN, candidate = Number.NaN): Change | undefined {
  const difference = candidate - baseline;
  return Number.isFinite(difference) ? { baseline, candidate, difference } : undefined;
}
