import type { Comparison, CreateComparisonRequest, GateRule, Provenance, Warning } from "../../protos/types.ts";
import { at } from "../collections.ts";
import { refuseProblems } from "../errors.ts";
import { judge } from "../gate/judge.ts";
import { obstaclesOf } from "../gate/obstacles.ts";
import { needsBaseline, resolveRules } from "../gate/rules.ts";
import type { TrialResult } from "../results.ts";
import type { ItemScores } from "../statistics/scores.ts";
import { scoresOf, tallyTrials } from "../tally.ts";
import { budgetScores } from "./budget-table.ts";
import { changesOf } from "./changes.ts";
import { type CommonPart, commonPartOf, wholeOf } from "./common-part.ts";
import { DEFAULT_FLIPS_LISTED, flipsOf, MOST_FLIPS_LISTED } from "./flips.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { conditionsOf, onlyTask, type PairedTable, tasksOf } from "./table.ts";

/** All that an export holds, and no more, so that an evaluation and its file give the same comparison. */
export interface Side {
  provenance: Provenance;
  results: TrialResult[];
  /** These two are what a table without settings may say. */
  source?: string;
  metric?: string;
  /** Rows that repeated a trial, and are not among the results. */
  duplicates?: unknown[];
}

export type ComparisonOptions = Pick<CreateComparisonRequest, "gate" | "commonPart" | "maxFlips">;

/** Holds a candidate against a baseline and a gate. The order of the rows leaves no trace. */
export function compare({
  baseline,
  candidate,
  ...options
}: { baseline?: Side; candidate: Side } & ComparisonOptions): Comparison {
  const { common, rules } = planComparison(baseline, outlineOf(candidate), options);
  const { before, after } = pairUp(baseline, candidate, common);
  const scored = (items: TrialResult[][]): ItemScores[] => (common.grid ? budgetScores(items) : scoresOf({ items }));
  const table: PairedTable = { ...common, baseline: before && scored(before), candidate: scored(after) };
  const asked = new Set([...(baseline?.results ?? []), ...candidate.results].map(({ item }) => item));
  const obstaclesFor = (name: string, side: Side): Warning[] =>
    obstaclesOf(name, side, rules, common.sameExperiment ? [...asked] : undefined);
  const obstacles = [
    ...(baseline && rules.some(needsBaseline) ? obstaclesFor("baseline", baseline) : []),
    ...obstaclesFor("candidate", candidate),
    ...(common.alone && common.positions.length === 0 && !options.gate?.rules.length ? [NO_POSITIONS] : []),
  ];
  const comparison: Comparison = {
    baseline: baseline?.provenance,
    candidate: candidate.provenance,
    gate: judge(table, rules, obstacles, candidate.provenance.gateLooks),
    items: after.length,
    itemsLeftOut: asked.size - after.length,
    warnings: [...common.warnings, ...clipWarnings(table)],
    ...breakdownOf(table),
    flips: before && flipsOf(before, after, options.maxFlips ?? DEFAULT_FLIPS_LISTED),
  };
  // As it will be once it has been stored: without undefined fields or a negative zero.
  return JSON.parse(JSON.stringify(comparison));
}

/** Makes every refusal that `compare` can make. It needs none of the candidate's answers, so it can come before them. */
export function planComparison(
  baseline: Side | undefined,
  candidate: Outline,
  { gate, commonPart = false, maxFlips = DEFAULT_FLIPS_LISTED }: ComparisonOptions,
): { common: CommonPart; rules: GateRule[] } {
  if (maxFlips < 0 || maxFlips > MOST_FLIPS_LISTED) {
    const problem = { field: "maxFlips", message: `must be from 0 to ${MOST_FLIPS_LISTED}` };
    refuseProblems("REQUEST_INVALID", "the request", [problem]);
  }
  const before = baseline && outlineOf(baseline);
  const common = before ? commonPartOf(before, candidate, commonPart) : wholeOf(candidate);
  // A stopped evaluation may not have reached every task.
  const isPartial = [before, candidate].some((side) => side?.provenance.stopped);
  const tasks = isPartial ? undefined : [...new Set(common.items.map(({ task }) => task))].sort();
  return { common, rules: resolveRules(gate, { ...common, tasks, hasBaseline: before !== undefined }) };
}

const NO_POSITIONS: Warning = {
  reason: "NO_POSITIONS",
  message: "No position is compared, and the default gate needs one.",
};

/** The trials of the items that both sides have answered under every common condition. */
function pairUp(
  baseline: Side | undefined,
  candidate: Side,
  common: CommonPart,
): { before?: TrialResult[][]; after: TrialResult[][] } {
  const conditions = conditionsOf(common);
  const facts = new Map(common.items.map(({ item, clip, task }) => [item, { clip, task }]));
  const wholeItems = ({ results }: Side): TrialResult[][] => {
    const shared = results.filter(({ item, condition }) => facts.has(item) && conditions.includes(condition));
    const relabelled = shared.map((trial) => ({ ...trial, ...facts.get(trial.item) }));
    return tallyTrials(relabelled, conditions).items;
  };
  const alsoIn = (own: TrialResult[][], other: TrialResult[][]): TrialResult[][] => {
    const ids = new Set(other.map((trials) => at(trials, 0).item));
    return own.filter((trials) => ids.has(at(trials, 0).item));
  };
  const [before, after] = [baseline && wholeItems(baseline), wholeItems(candidate)];
  return before ? { before: alsoIn(before, after), after: alsoIn(after, before) } : { after };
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
