// An explanation's results by item. Items differ in their conditions, so each analysis makes its own table of these.
import type { Choices } from "../../../protos/types.ts";
import { at, groupBy, range } from "../../base/collections.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { countOutcomes, isContinuous, type TrialResult } from "../../evaluation/results.ts";
import { failuresOf, scoreOf, type Tally, tallyTrials } from "../../evaluation/tally.ts";
import { lowerBoundOf } from "../../statistics/bounds.ts";
import { type Jackknife, type JackknifeEstimate, jackknife } from "../../statistics/jackknife.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import { mean, sum } from "../../statistics/summary.ts";
import type { TrialsInput } from "../common/protocol.ts";
import { POSITION_CONDITIONS } from "../position/conditions.ts";
import type { ExplainSettings } from "./settings.ts";
import { asksOf, conditionsOf, HALF, type Half, type Subject } from "./stages.ts";

export interface Row extends Subject {
  item: string;
  task: string;
  trials: Map<string, TrialResult>;
}

export interface Evidence {
  settings: ExplainSettings;
  choices: Choices | undefined;
  /** The items that have a score under each of their conditions so far. */
  rows: Row[];
  /** Its items hold the position run's conditions alone. */
  tally: Tally;
  isBinary: boolean;
}

export function evidenceOf(input: TrialsInput): Evidence {
  const { results, provenance } = input;
  const { choices } = provenance;
  const settings = provenance.settings as ExplainSettings | undefined;
  if (!settings?.lengths || results.some(({ strata }) => !strata?.[HALF])) {
    const message = `An explanation's results need the columns provenance and strata.${HALF} of its export.`;
    throw new FramegaugeError("invalid", "RESULTS_INVALID", message);
  }
  const byItem = [...groupBy(results, ({ item }) => item)].sort(([a], [b]) => (a < b ? -1 : 1));
  const all = byItem.map(([item, own]) => {
    const { clip, task, strata } = at(own, 0);
    const trials = new Map(own.map((trial) => [trial.condition, trial]));
    const row: Row = { item, clip, task, half: strata?.[HALF] as Half, trials };
    const asks = range((choices?.stage ?? 0) + 1).flatMap((stage) => asksOf(stage, row, settings, choices));
    const missing = asks.flatMap(conditionsOf).filter((condition) => !trials.has(condition)).length;
    return { row, missing, isWhole: missing === 0 && own.every(({ outcome }) => outcome !== "failed") };
  });
  const rows = all.filter(({ isWhole }) => isWhole).map(({ row }) => row);
  const plain = POSITION_CONDITIONS.planned(settings);
  const unreached = (input.items?.length ?? all.length) - all.length;
  const tally: Tally = {
    ...tallyTrials(
      rows.flatMap((row) => plain.map((condition) => trialAt(row, condition))),
      plain,
    ),
    outcomes: countOutcomes(results),
    failures: failuresOf(results),
    itemsLeftOut: unreached + all.length - rows.length,
    missingTrials: unreached * plain.length + sum(all.map(({ missing }) => missing)),
  };
  return { settings, choices, rows, tally, isBinary: !isContinuous(input) };
}

export function trialAt({ trials }: Row, condition: string): TrialResult {
  return trials.get(condition) as TrialResult;
}

/** A table whose columns are each item's mean scores over some of its conditions. */
export function tableOf(rows: Row[], columnsOf: (row: Row) => string[][]): ItemScores[] {
  return rows.map((row) => ({
    item: row.item,
    clip: row.clip,
    task: row.task,
    scores: columnsOf(row).map((column) => mean(column.map((condition) => scoreOf(trialAt(row, condition))))),
  }));
}

export function estimatorOf(rows: Row[], columnsOf: (row: Row) => string[][]): Jackknife {
  return jackknife(tableOf(rows, columnsOf));
}

/** Whether a paired difference is clearly above 0, at this one-sided level. */
export function isAboveZero(estimate: JackknifeEstimate, alpha: number, isBinary: boolean): boolean {
  return lowerBoundOf(estimate, alpha, { isBinary, isFixed: false }) > 0;
}
