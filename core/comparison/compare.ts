import type { Comparison, CreateComparisonRequest, GateResult, Provenance, Warning } from "../../protos/types.ts";
import { refuseProblems } from "../base/errors.ts";
import { counted, formatScore, someOf } from "../base/wording.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { onlyTask, type PairedTable, tasksOf } from "../protocols/common/score-table.ts";
import { protocolNamed } from "../protocols/index.ts";
import { changesOf } from "./changes.ts";
import { type CommonPart, commonPartOf, wholeOf } from "./common-part.ts";
import { DEFAULT_FLIPS_LISTED, flipsOf, MOST_FLIPS_LISTED } from "./flips.ts";
import { baselineValidity, candidateBlockers } from "./gate/blockers.ts";
import { type GateOptions, judge } from "./gate/judge.ts";
import { biasRules, needsBaseline, type Rule, resolveRules } from "./gate/rules.ts";
import { type Pairs, pairUp, tableOf } from "./pairing.ts";
import { answeredByBoth, sameAnswers, unansweredWarning } from "./replies.ts";
import { type ResultShape, resultShapeOf } from "./result-shape.ts";
import { isWorse } from "./verdict.ts";

export const BIAS_GREW = "BIAS_GREW";

/** Exactly what an export holds, so that an evaluation and its exported file give the same comparison. */
export interface Side {
  provenance: Provenance;
  results: TrialResult[];
  /** A table without settings may state these two fields. */
  source?: string;
  metric?: string;
  /** Rows that repeated a trial, and are not among the results. */
  duplicates?: unknown[];
}

export type ComparisonOptions = Pick<CreateComparisonRequest, "gate" | "commonPart" | "maxFlips">;

type CompareInput = { baseline?: Side; candidate: Side } & ComparisonOptions & Pick<GateOptions, "chosenAmong">;

/** Compares a candidate with a baseline and applies a gate. The result does not depend on the order of the rows. */
export function compare({ baseline, candidate, chosenAmong, ...options }: CompareInput): Comparison {
  const { common, rules } = planComparison(baseline, resultShapeOf(candidate), options);
  const { gaps, ...pairs } = pairUp(baseline, candidate, common);
  const table: PairedTable = { ...tableOf(common, pairs), gaps };
  const validity = baseline && baselineValidity(baseline, rules);
  const same = sameAnswers(pairs, baseline?.provenance, candidate.provenance);
  const obstacles = [
    ...(validity?.obstacles ?? []),
    ...candidateBlockers(candidate, rules),
    ...(same?.blocks ? [same.warning] : []),
    ...[(!options.gate?.rules.length && protocolNamed(common.protocol).defaultGate(common).blocker) || []].flat(),
  ];
  const terms: GateOptions = { ...candidate.provenance, obstacles, chosenAmong, canDecide: validity?.canDecide };
  const unanswered = unansweredWarning(pairs);
  const gate = judge(table, rules, terms);
  const asked = new Set([...(baseline?.results ?? []), ...candidate.results].map(({ item }) => item));
  const comparison: Comparison = {
    baseline: baseline?.provenance,
    candidate: candidate.provenance,
    gate: unanswered ? withAnsweredItems(gate, unanswered, table, pairs, rules, terms) : gate,
    items: pairs.after.length,
    itemsLeftOut: asked.size - pairs.after.length,
    warnings: [
      ...common.warnings,
      ...clipWarnings(table),
      ...gapWarnings(table),
      ...[unanswered, same?.warning, biasWarning(table, terms)].filter((warning) => warning !== undefined),
    ],
    ...breakdownOf(table),
    flips: pairs.before && flipsOf(pairs.before, pairs.after, options.maxFlips ?? DEFAULT_FLIPS_LISTED),
  };
  // Returns what a stored copy would hold: no undefined fields and no negative zero.
  return JSON.parse(JSON.stringify(comparison));
}

/** Runs all the input checks of `compare`. It needs no answers from the candidate, so it can run before they exist. */
export function planComparison(
  baseline: Side | undefined,
  candidate: ResultShape,
  { gate, commonPart = false, maxFlips = DEFAULT_FLIPS_LISTED }: ComparisonOptions,
): { common: CommonPart; rules: Rule[] } {
  if (maxFlips < 0 || maxFlips > MOST_FLIPS_LISTED) {
    const problem = { field: "maxFlips", message: `must be from 0 to ${MOST_FLIPS_LISTED}` };
    refuseProblems("REQUEST_INVALID", "the request", [problem]);
  }
  const before = baseline && resultShapeOf(baseline);
  const common = before ? commonPartOf(before, candidate, commonPart) : wholeOf(candidate);
  const mayLackTasks = [before, candidate].some((side) => side?.provenance.stopped);
  // Tasks that a stopped candidate has not reached still get checks, so that the result names them.
  const unreached = candidate.provenance.stopped && common.sameExperiment ? (before?.items ?? []) : [];
  const tasks = [...new Set([...common.items, ...unreached].map(({ task }) => task))].sort();
  return { common, rules: resolveRules(gate, { ...common, tasks, mayLackTasks, hasBaseline: before !== undefined }) };
}

/** Also judges only the items that both sides answered, and keeps the worse verdict. */
function withAnsweredItems(
  gate: GateResult,
  { message }: Warning,
  table: PairedTable,
  pairs: Pairs,
  rules: Rule[],
  terms: GateOptions,
): GateResult {
  const [answered, paired] = [answeredByBoth(pairs), rules.filter(needsBaseline)];
  const second = paired.length > 0 && judge({ ...tableOf(table, answered), gaps: undefined }, paired, terms);
  if (!second || !isWorse(second.verdict, gate.verdict)) return { ...gate, summary: `${gate.summary} ${message}` };
  return {
    ...second,
    summary: `${message} On the ${counted(answered.after.length, "item")} that both answered: ${second.summary}`,
  };
}

function biasWarning(table: PairedTable, terms: GateOptions): Warning | undefined {
  if (!table.baseline) return undefined;
  const { checks } = judge({ ...table, gaps: undefined }, biasRules(table), terms);
  const grown = checks.filter(({ verdict }) => verdict === "fail");
  if (grown.length === 0) return undefined;
  const figures = someOf(grown.map(({ name, worsening }) => `${name} by ${formatScore(worsening, 1)}`));
  const message = `The bias grew: ${figures}. This can happen when a model improves unevenly, so it decides a gate only through a rule of your own.`;
  return { reason: BIAS_GREW, message };
}

function gapWarnings({ gaps }: PairedTable): Warning[] {
  return (["baseline", "candidate"] as const).flatMap((side) => {
    const count = gaps?.[side]?.filter(({ scores }) => scores.some(Number.isNaN)).length;
    if (!count) return [];
    const message = `In the ${side}, ${counted(count, "item has", "items have")} a failed or missing trial. The gate passes only if it would in the worst case.`;
    return [{ reason: `${side.toUpperCase()}_INCOMPLETE`, message }];
  });
}

function breakdownOf(table: PairedTable): Pick<Comparison, "overall" | "byTask"> {
  if (!table.baseline?.length) return { byTask: [] };
  const byTask = tasksOf(table).map((task) => {
    const { baseline = [], candidate } = onlyTask(table, task);
    return { task, items: candidate.length, changes: changesOf(table, baseline, candidate) };
  });
  return { overall: changesOf(table, table.baseline, table.candidate), byTask };
}

function clipWarnings({ candidate }: PairedTable): Warning[] {
  if (candidate.length === 0 || candidate.some(({ item, clip }) => item !== clip)) return [];
  const message =
    "The results name no clips, so each item is taken to have its own. If some share one, the intervals are too " +
    "narrow: add a clip column.";
  return [{ reason: "CLIPS_UNKNOWN", message }];
}
