// The accuracy under each condition, and the paired effect of taking each factor away.

import type { AblationEffect, AblationReport, EffectVerdict, TaskAblation } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { isClearlyBetter, scoresOf, type Tally } from "../../evaluation/tally.ts";
import { validityOf } from "../../scoring/validity.ts";
import { lowerBoundOf, upperBoundOf } from "../../statistics/bounds.ts";
import { jackknife } from "../../statistics/jackknife.ts";
import { asOneTask, pool, SIGNED } from "../../statistics/pooled.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import { ABLATED, effectOf, FACTORS, SMALL_EFFECT } from "./conditions.ts";
import { subsetOf } from "./subset.ts";

type Row = ItemScores & { trials: TrialResult[] };

const ALPHA = 0.05;

/** The tally's trials follow `conditions`, of which `full` is the first. */
export function analyseAblation(tally: Tally, conditions: string[], continuous: boolean): AblationReport {
  const rows = scoresOf(tally).map((scores, index): Row => ({ ...scores, trials: at(tally.items, index) }));
  const tasks = [...groupBy(rows, ({ task }) => task)].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    ...figuresOf(rows, conditions, continuous),
    byTask: tasks.map(([task, own]) => ({ task, ...figuresOf(own, conditions, continuous) })),
    continuous,
    subsetItems: subsetOf(tally.items, conditions)?.length,
  };
}

function figuresOf(rows: Row[], conditions: string[], continuous: boolean): Omit<TaskAblation, "task"> {
  const counts = { items: rows.length, clips: new Set(rows.map(({ clip }) => clip)).size };
  if (rows.length === 0) return { ...counts, conditions: [], effects: [] };
  // By `full` alone. Scores that no condition changes are a finding here, and no sign of a stock reply.
  const full = rows.map((row) => ({ ...row, scores: row.scores.slice(0, 1) }));
  const { uninformative, obstacle, chanceAccuracy } = validityOf(full, [0], continuous);
  const pooled = pool(rows, ({ scores }) => scores);
  const estimate = jackknife(asOneTask(rows, ({ scores }) => scores));
  const kind = { isBinary: !continuous, isFixed: false };

  const effects = FACTORS.flatMap((factor): AblationEffect[] => {
    const statistic = effectOf(factor, conditions);
    if (!statistic) return [];
    const { value: difference, interval } = pooled(statistic, SIGNED);
    const found = estimate(statistic);
    const lowerBound = found && lowerBoundOf(found, ALPHA / FACTORS.length, kind);
    const upperBound = found && upperBoundOf(found, ALPHA, kind);
    const verdict = uninformative ? "uninformative" : verdictOf(lowerBound, upperBound);
    const [condition, column] = [ABLATED[factor], conditions.indexOf(ABLATED[factor])];
    const flips = (better: number, worse: number): number =>
      rows.filter(({ trials }) => isClearlyBetter(at(trials, better), at(trials, worse))).length;
    const [lost, gained] = [flips(0, column), flips(column, 0)];
    return [{ factor, condition, difference, interval, verdict, lowerBound, upperBound, lost, gained }];
  });
  const accuracies = conditions.map((condition, column) => {
    const { value: accuracy, interval } = pooled(column);
    return { condition, accuracy, interval };
  });
  return { ...counts, conditions: accuracies, effects, chanceAccuracy, obstacle };
}

function verdictOf(lowerBound = -Infinity, upperBound = Infinity): EffectVerdict {
  if (lowerBound > 0) return "matters";
  return upperBound < SMALL_EFFECT ? "small" : "undecided";
}
