// Turns rules into one-sided estimates, each above 0 where the candidate is worse.

import type { GateRule } from "../../../protos/types.ts";
import { labelIn } from "../../protocols/common/metrics.ts";
import { onlyTask, type PairedTable, weighed } from "../../protocols/common/score-table.ts";
import {
  type Jackknife,
  type JackknifeEstimate,
  jackknife,
  MIN_CLIPS,
  marginOf,
  pairedJackknife,
  type Statistic,
} from "../../statistics/jackknife.ts";
import { curveOf, type ItemScores } from "../../statistics/scores.ts";
import { metricOf, statisticOf } from "./rule-metrics.ts";
import type { Rule } from "./rules.ts";

export interface Regression {
  name: string;
  rule: Rule;
  clips: number;
  /** Its `value` is the one to judge. Absent with too few clips, or where RS is undefined. */
  estimate?: JackknifeEstimate;
  /** Also counts the items with missing results, assuming the worst case for the candidate. */
  worstCase?: JackknifeEstimate;
}

const CLEAR_LEAN = 0.95;
/** A part with too few clips to fail can still be inconclusive. */
const LEAST_CLIPS_OF_PART = 2;

export function regressionsOf(table: PairedTable, rules: Rule[]): Regression[] {
  const scopes = new Map<string, Scope>();
  function scopeFor({ task, role }: Rule, worseHigh?: boolean[]): Scope {
    const key = JSON.stringify([task, role, worseHigh]);
    const known = scopes.get(key);
    if (known) return known;
    const own = task === undefined ? table : onlyTask(table, task);
    const scope = scopeOf(
      worseHigh ? fillGaps(own, worseHigh) : own,
      role === "part" ? LEAST_CLIPS_OF_PART : MIN_CLIPS,
    );
    scopes.set(key, scope);
    return scope;
  }

  const curve = table.gaps?.candidate.length && table.candidate.length > 0 ? curveOf(table.candidate) : undefined;
  return rules.flatMap((rule) => {
    const scope = scopeFor(rule);
    return checksOf(rule, table).map(({ label, badness }) => {
      const estimate = estimateOf(scope, rule, badness);
      const worseHigh = curve?.map((value, column) => badness(curve.with(column, value + 1)) > badness(curve));
      const worstCase = worseHigh ? estimateOf(scopeFor(rule, worseHigh), rule, badness) : estimate;
      return { name: nameOf(labelIn(table, label), rule), rule, clips: scope.clips, estimate, worstCase };
    });
  });
}

/** `worseHigh` says of each column whether a higher score there makes the candidate look worse. */
function fillGaps({ gaps, ...table }: PairedTable, worseHigh: boolean[]): PairedTable {
  const filled = (items: ItemScores[], isCandidate: boolean): ItemScores[] =>
    items.map((item) => ({
      ...item,
      scores: worseHigh.map((isWorse, column) => {
        const score = item.scores[column] ?? Number.NaN;
        return Number.isNaN(score) ? Number(isWorse === isCandidate) : score;
      }),
    }));
  return {
    ...table,
    baseline: table.baseline && [...table.baseline, ...filled(gaps?.baseline ?? [], false)],
    candidate: [...table.candidate, ...filled(gaps?.candidate ?? [], true)],
  };
}

interface Scope {
  clips: number;
  baseline: Jackknife;
  candidate: Jackknife;
  paired: Jackknife;
}

function scopeOf(table: PairedTable, leastClips: number): Scope {
  const [baseline, candidate] = [table.baseline && weighed(table, table.baseline), weighed(table, table.candidate)];
  return {
    clips: new Set(candidate.map(({ clip }) => clip)).size,
    baseline: lazily(() => jackknife(baseline ?? [], leastClips)),
    candidate: lazily(() => jackknife(candidate, leastClips)),
    paired: baseline ? lazily(() => pairedJackknife(baseline, candidate, leastClips)) : () => undefined,
  };
}

/** Most rules need only one of a scope's three jackknives. */
function lazily(make: () => Jackknife): Jackknife {
  let made: Jackknife | undefined;
  return (statistic) => {
    made ??= make();
    return made(statistic);
  };
}

function checksOf(rule: GateRule, table: PairedTable): { label: string; badness: Statistic }[] {
  const { label, better, gate } = metricOf(rule);
  const signed =
    (sign: number, statistic = statisticOf(rule, table) as Statistic): Statistic =>
    (means) =>
      sign * statistic(means);
  if (gate.checks) {
    const checks = gate.checks(rule.task === undefined ? table : onlyTask(table, rule.task), rule.min) ?? [];
    return checks.map((check) => ({ label: check.label, badness: signed(-1, check.surplus) }));
  }
  if (!gate.directions) return [{ label, badness: signed(better === "higher" ? -1 : 1) }];
  return gate.directions.map((direction, index) => ({
    label: `${label} ${direction}`,
    badness: signed(index === 0 ? 1 : -1),
  }));
}

function estimateOf(scope: Scope, rule: GateRule, badness: Statistic): JackknifeEstimate | undefined {
  const { gate, isCorrected } = metricOf(rule);
  if (gate.checks) return scope.candidate(badness);
  // If the baseline leans the other way, a move towards 0 is not a regression until it passes 0.
  const level = gate.directions && leansAway(scope.baseline(badness)) ? 0 : undefined;
  const bound = rule.min === undefined ? (rule.max ?? level) : -rule.min;
  const estimate = bound === undefined ? scope.paired(badness) : scope.candidate((curve) => badness(curve) - bound);
  return estimate && isCorrected ? { ...estimate, value: estimate.corrected } : estimate;
}

function leansAway(tilt: JackknifeEstimate | undefined): boolean {
  return tilt !== undefined && tilt.value + marginOf(tilt, CLEAR_LEAN) < 0;
}

function nameOf(label: string, { position, condition, task, min, max }: GateRule): string {
  const parts = [
    label,
    position !== undefined && `at position ${position}`,
    condition !== undefined && `at ${condition}`,
    task !== undefined && `in ${task}`,
    min !== undefined && `(min ${min})`,
    max !== undefined && `(max ${max})`,
  ];
  return parts.filter(Boolean).join(" ");
}
