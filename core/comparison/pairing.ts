// Lines up two sides' trials, item by item.

import { at, groupBy } from "../base/collections.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { scoreOf, scoresOf, tallyTrials } from "../evaluation/tally.ts";
import { type Columns, type PairedTable, UNANSWERED } from "../protocols/common/score-table.ts";
import { protocolNamed } from "../protocols/index.ts";
import type { ItemScores } from "../statistics/scores.ts";
import { mean } from "../statistics/summary.ts";
import type { CommonPart } from "./common-part.ts";
import type { Side } from "./compare.ts";

/** Each item's trials in the order of the conditions. Both sides list the same items in the same order. */
export interface Pairs {
  before?: TrialResult[][];
  after: TrialResult[][];
}

/** The items that have a result on both sides under every common condition, and the gaps in the other items. */
export function pairUp(
  baseline: Side | undefined,
  candidate: Side,
  common: CommonPart,
): Pairs & Pick<PairedTable, "gaps"> {
  const { conditions } = common;
  // In the same experiment, an item that only one side has is a gap in the other, unless a side was stopped early.
  const oneSided = common.sameExperiment && baseline ? [baseline, candidate] : [];
  const isPartial = oneSided.some(({ provenance }) => provenance.stopped);
  const stated = [...(isPartial ? [] : oneSided.flatMap(({ results }) => results)), ...common.items];
  const facts = new Map(stated.map(({ item, clip, task }) => [item, { item, clip, task }]));
  const shared = ({ results }: Side): TrialResult[] =>
    results
      .filter(({ item, condition }) => facts.has(item) && conditions.includes(condition))
      .map((trial) => ({ ...trial, ...facts.get(trial.item) }));

  const trials = [candidate, ...(baseline ? [baseline] : [])].map(shared);
  const whole = trials.map((results) => tallyTrials(results, conditions).items);
  const ids = whole.map((items) => new Set(items.map((own) => at(own, 0).item)));
  const isPaired = (item: string): boolean => ids.every((own) => own.has(item));
  const [after = [], before] = whole.map((items) => items.filter((own) => isPaired(at(own, 0).item)));

  const leftOut = [...facts.values()].filter(({ item }) => !isPaired(item)).sort((a, b) => (a.item < b.item ? -1 : 1));
  const [ofCandidate = [], ofBaseline] = trials.map((results) => {
    const known = groupBy(
      results.filter(({ item, outcome }) => outcome !== "failed" && !isPaired(item)),
      ({ item }) => item,
    );
    return leftOut.map((item): ItemScores => {
      const scores = new Map(known.get(item.item)?.map((trial) => [trial.condition, scoreOf(trial)]));
      return { ...item, scores: conditions.map((condition) => scores.get(condition) ?? Number.NaN) };
    });
  });
  return { before, after, gaps: { baseline: ofBaseline, candidate: ofCandidate } };
}

export function tableOf(columns: Columns, { before, after }: Pairs): PairedTable {
  const scored = (items: TrialResult[][]): ItemScores[] =>
    (protocolNamed(columns.protocol).scores?.(items) ?? scoresOf({ items })).map((item, index) => {
      const shares = UNANSWERED.map((kind) => mean(at(items, index).map(({ outcome }) => Number(outcome === kind))));
      return { ...item, scores: [...item.scores, ...shares] };
    });
  return { ...columns, baseline: before && scored(before), candidate: scored(after) };
}
