// A few items to look at, drawn by rules that are stated beforehand, so that nobody picks the striking ones.
import type { AuditCase, CaseTable, CaseTrial, Signature } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { trialId } from "../../evaluation/plan.ts";
import { budgetName } from "../../protocols/budget/conditions.ts";
import { bestBelow, isBetter } from "../../protocols/budget/labels.ts";
import { costsMore, type Grid, type GridRow, ladderOf } from "../../protocols/budget/table.ts";
import { namesOf, videoOf } from "./by-video.ts";

interface Rule extends Pick<Signature, "name" | "rule"> {
  most: number;
  /** The columns that show the signature in this item, or none. */
  match(row: GridRow): number[];
}

const CASES_OF_A_SIGNATURE = 4;
const CASES_OF_A_TASK = 2;
const MOST_TASKS = 4;

/** No video is shown twice, and no question with the same options. */
export function chooseCases(grid: Grid, seed: number): CaseTable {
  const drawn = grid.rows
    .map((row) => ({ row, lot: digestOf([seed, "case", row.item]) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .map(({ row }) => row);
  const seen = new Set<string>();
  const cases: AuditCase[] = [];
  const signatures = [...samplingRules(grid), persistentRule(grid), ...taskRules(grid)].map((own): Signature => {
    const { name, rule, most, match } = own;
    const matching = drawn.filter((row) => match(row).length > 0);
    let shown = 0;
    for (const row of matching) {
      const marks = marksOf(row);
      if (shown === most || marks.some((mark) => seen.has(mark))) continue;
      for (const mark of marks) seen.add(mark);
      cases.push(caseOf(name, row, match(row)));
      shown += 1;
    }
    return { name, rule, matching: matching.length, shown };
  });
  return { signatures, cases };
}

function marksOf(row: GridRow): string[] {
  const { question, options = [] } = at(row.trials, 0);
  const wording = question && [question, ...options.toSorted()].join("\n").toLowerCase().replace(/\s+/g, " ");
  return [`video ${videoOf(row)}`, ...(wording && options.length > 0 ? [`question ${wording}`] : [])];
}

/**
 * If the item is worse in this column: the largest of the cheaper conditions with their best score, then this column.
 */
function fallTo(row: GridRow, column: number): number[] {
  const { scores, costs } = row;
  const best = bestBelow(row, column);
  if (!isBetter(best, at(scores, column))) return [];
  return [
    scores.findLastIndex((score, other) => score === best && costsMore(at(costs, column), at(costs, other))),
    column,
  ];
}

/** For the largest budget that was sampled in several ways. */
function samplingRules(grid: Grid): Rule[] {
  const plainName = (column: number): string => {
    const { budget, name } = at(grid.conditions, column);
    return budget ? budgetName({ ...budget, policy: "uniform" }) : name;
  };
  const [plain, ...others] =
    grid.levels.flatMap((level) => [...groupBy(level, plainName).values()]).findLast(({ length }) => length > 1) ?? [];
  if (plain === undefined) return [];
  const names = namesOf(grid);
  const fell = `Worse under ${names[plain]} than at a lower cost`;
  const alternatives = others.map((column) => names[column]).join(" or ");
  const matching =
    (wanted: boolean) =>
    (row: GridRow): number[] => {
      const fall = fallTo(row, plain);
      const isRestored = others.some((column) => !isBetter(bestBelow(row, plain), at(row.scores, column)));
      return fall.length > 0 && isRestored === wanted ? [...fall, ...others] : [];
    };
  const most = CASES_OF_A_SIGNATURE;
  return [
    { name: "sampling-recovered", rule: `${fell}, and restored by ${alternatives}.`, most, match: matching(true) },
    {
      name: "sampling-persistent",
      rule: `${fell}, and not restored by ${alternatives}.`,
      most,
      match: matching(false),
    },
  ];
}

function persistentRule(grid: Grid): Rule {
  const top = ladderOf(grid).slice(-2);
  const dearest = grid.levels.slice(-2).flat();
  return {
    name: "persistent",
    rule: "Worse under every condition of the two highest costs than at a lower one.",
    most: CASES_OF_A_SIGNATURE,
    match: (row) =>
      dearest.every((column) => isBetter(bestBelow(row, at(top, 0)), at(row.scores, column)))
        ? [...fallTo(row, at(top, 0)), at(top, 1)]
        : [],
  };
}

function taskRules(grid: Grid): Rule[] {
  const top = at(ladderOf(grid), grid.levels.length - 1);
  const regressions = grid.rows.filter((row) => fallTo(row, top).length > 0);
  return [...groupBy(regressions, ({ task }) => task)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_TASKS)
    .map(([task]) => ({
      name: `task: ${task}`,
      rule: `Of this task, and worse under ${at(grid.conditions, top).name} than at a lower cost.`,
      most: CASES_OF_A_TASK,
      match: (row) => (row.task === task ? fallTo(row, top) : []),
    }));
}

function caseOf(signature: string, row: GridRow, columns: number[]): AuditCase {
  const { item, clip, task, scores } = row;
  const { question, options = [], truth } = at(row.trials, 0);
  const trials = columns.map((column): CaseTrial => {
    const { condition, outcome, choice } = at(row.trials, column);
    const frames = Math.round(at(row.frames, column));
    return { condition, trial: trialId(item, condition), outcome, score: at(scores, column), choice, frames };
  });
  return { signature, item, clip, task, question, options, truth, scores, trials };
}
