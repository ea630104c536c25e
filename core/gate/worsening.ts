// Turns rules into one-sided estimates, each above 0 where the candidate is worse.
import type { GateRule } from "../../protos/types.ts";
import { onlyTask, type PairedTable, weighed } from "../comparison/table.ts";
import {
  type Jackknife,
  type JackknifeEstimate,
  jackknife,
  marginOf,
  pairedJackknife,
  type Statistic,
} from "../statistics/jackknife.ts";
import { labelIn, metricOf } from "./metrics.ts";

export interface Worsening {
  name: string;
  rule: GateRule;
  clips: number;
  /** Its `value` is the one to judge. Absent with too few clips, or where RS is undefined. */
  estimate?: JackknifeEstimate;
}

const CLEAR_LEAN = 0.95;

export function worseningsOf(table: PairedTable, rules: GateRule[]): Worsening[] {
  const scopes = new Map<string | undefined, Scope>();
  return rules.flatMap((rule) => {
    const scope = scopes.get(rule.task) ?? scopeOf(rule.task === undefined ? table : onlyTask(table, rule.task));
    scopes.set(rule.task, scope);
    const figure = metricOf(rule.metric).statistic(table, rule) as Statistic;
    return directionsOf(rule).map(({ label, sign }) => ({
      name: nameOf(labelIn(table, label), rule),
      rule,
      clips: scope.clips,
      estimate: estimateOf(scope, rule, (curve) => sign * figure(curve)),
    }));
  });
}

interface Scope {
  clips: number;
  baseline: Jackknife;
  candidate: Jackknife;
  paired: Jackknife;
}

function scopeOf(table: PairedTable): Scope {
  const [baseline, candidate] = [table.baseline && weighed(table, table.baseline), weighed(table, table.candidate)];
  return {
    clips: new Set(candidate.map(({ clip }) => clip)).size,
    baseline: jackknife(baseline ?? []),
    candidate: jackknife(candidate),
    paired: baseline ? pairedJackknife(baseline, candidate) : () => undefined,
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
