// Turns rules into one-sided estimates, each above 0 where the candidate is worse.

import type { GateRule } from "../../../protos/types.ts";
import { onlyTask, type PairedTable, weighed } from "../../protocols/common/score-table.ts";
import { labelIn, metricOf } from "../../protocols/metrics.ts";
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
import type { Rule } from "./rules.ts";

export interface Worsening {
  name: string;
  rule: Rule;
  clips: number;
  /** Its `value` is the one to judge. Absent with too few clips, or where RS is undefined. */
  estimate?: JackknifeEstimate;
  /** With the items that have a gap too, as the worst case for the candidate. */
  worstCase?: JackknifeEstimate;
}

const CLEAR_LEAN = 0.95;
/** A part that is too small to fail can still be in doubt. */
const LEAST_CLIPS_OF_PART = 2;

export function worseningsOf(table: PairedTable, rules: Rule[]): Worsening[] {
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
    const figure = metricOf(rule.metric).statistic(table, rule) as Statistic;
    return directionsOf(rule).map(({ label, sign }) => {
      const badness: Statistic = (means) => sign * figure(means);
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

/** Most rules need only one of a scope's three. */
function lazily(make: () => Jackknife): Jackknife {
  let made: Jackknife | undefined;
  return (statistic) => {
    made ??= make();
    return made(statistic);
  };
}

function directionsOf({ metric }: GateRule): { label: string; sign: number }[] {
  const { label, bound } = metricOf(metric);
  if (metric !== "tilt") return [{ label, sign: bound === "min" ? -1 : 1 }];
  return [
    { label: `${label} to the start`, sign: 1 },
    { label: `${label} to the end`, sign: -1 },
  ];
}

function estimateOf(scope: Scope, { metric, min, max }: GateRule, badness: Statistic): JackknifeEstimate | undefined {
  // Mending a tilt moves it towards the other end, which is no worsening until it passes level.
  const level = metric === "tilt" && leansAway(scope.baseline(badness)) ? 0 : undefined;
  const bound = min === undefined ? (max ?? level) : -min;
  const estimate = bound === undefined ? scope.paired(badness) : scope.candidate((curve) => badness(curve) - bound);
  return estimate && metric === "correctedPVar" ? { ...estimate, value: estimate.corrected } : estimate;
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
