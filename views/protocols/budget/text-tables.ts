// The tables of a budget report, as text.

import { groupBy } from "../../../core/base/collections.ts";
import { formatInterval, formatPValue, formatScore } from "../../../core/base/wording.ts";
import { describeFaults } from "../../../core/protocols/budget/analysis/warnings.ts";
import type {
  Alternatives,
  BudgetReport,
  BudgetStratum,
  Cascade,
  CellRole,
  MatchedGrid,
  NoiseHeadroom,
  OptionCoverage,
} from "../../../protos/types.ts";
import { type Column, type TextTable, table } from "../../model/text-table.ts";
import { CLASS_NAMES, formatCost, formatCount, measureOf } from "./presentation.ts";

type LetterRow = { name: string; counts: Map<string, number>; skew: string | undefined };

const ROLES: Record<CellRole, string> = {
  grid: "grid",
  repeat: "repeat control",
  fallback: "tagged, apart",
  uncosted: "no cost, apart",
};

const score = (value: number | undefined): string | undefined => (value === undefined ? undefined : formatScore(value));
const count = (value: number | undefined): string | undefined => (value === undefined ? undefined : formatCount(value));

export function conditionTable(budget: BudgetReport): TextTable {
  return table(`${measureOf(budget)} by condition`, budget.conditions, [
    ["Condition", ({ condition }) => condition],
    ["Mpixels", ({ cost }) => formatCost(cost)],
    ["Correct", ({ correct }) => count(correct)],
    [measureOf(budget), ({ accuracy }) => score(accuracy)],
    ["95% interval", ({ interval }) => formatInterval(interval)],
    ["Text overwrite", ({ textOverwrite }) => score(textOverwrite)],
    ["Best for", ({ bestFor }) => count(bestFor)],
  ]);
}

export function churnTable({ churn }: BudgetReport): TextTable {
  return table("Churn", churn, [
    ["Step", ({ from, to }) => `${from} → ${to}`],
    ["To correct", (step) => count(step.wrongToCorrect)],
    ["To wrong", (step) => count(step.correctToWrong)],
    ["Stayed correct", (step) => count(step.stayedCorrect)],
    ["Stayed wrong", (step) => count(step.stayedWrong)],
  ]);
}

export function classTable({ classes, items: all, ladder }: BudgetReport): TextTable {
  return table("Trajectories", ladder.length > 1 ? classes : [], [
    ["Class", ({ trajectoryClass }) => CLASS_NAMES[trajectoryClass]],
    ["Items", ({ items }) => count(items)],
    ["Share", ({ items }) => score((100 * items) / all)],
  ]);
}

export function controlTable({ repeatControl }: BudgetReport): TextTable {
  const rows = Object.entries({ "With text": repeatControl?.withText, "Without text": repeatControl?.withoutText });
  return table(
    "Headroom and noise",
    rows.filter((row): row is [string, NoiseHeadroom] => row[1] !== undefined),
    [
      ["Headroom", ([name]) => name],
      ["Grid", ([, { grid }]) => score(grid)],
      ["Repeats", ([, { noise }]) => score(noise)],
      ["Excess", ([, { excess }]) => score(excess)],
      ["95% interval", ([, { excessInterval }]) => formatInterval(excessInterval)],
    ],
  );
}

export function alternativesTables({ equalCost, sampling }: BudgetReport): TextTable[] {
  const columns: Column<Alternatives>[] = [
    [
      "Conditions",
      ({ conditions, accuracies }) => conditions.map((name, index) => `${name} ${score(accuracies[index])}`).join(", "),
    ],
    ["Oracle", ({ oracle }) => score(oracle)],
    ["Headroom", ({ headroom }) => score(headroom)],
    ["Sensitive", ({ sensitive }) => count(sensitive)],
    ["Recovered", ({ recovered, regressions }) => `${count(recovered)} of ${count(regressions)}`],
  ];
  return [table("Equal cost", equalCost, columns), table("Sampling", sampling, columns)];
}

/** The frontiers, and the best that an oracle's gate could do. */
export function cascadeTable(budget: BudgetReport): TextTable {
  const { policies = [], paidFrontier = [], sharedFrontier = [] } = budget.cascades ?? {};
  const frontiers = ({ name }: Cascade): string[] => [
    ...(paidFrontier.includes(name) ? ["paid"] : []),
    ...(sharedFrontier.includes(name) ? ["shared"] : []),
  ];
  const bound = policies.filter(({ rule }) => rule === "oracle-gated").sort((a, b) => b.accuracy - a.accuracy);
  const rows = policies.filter((policy) => frontiers(policy).length > 0).sort((a, b) => a.paidCost - b.paidCost);
  return table(
    "Frontier",
    [...rows, ...bound.slice(0, 1)],
    [
      ["Policy", ({ name }) => name],
      [measureOf(budget), ({ accuracy }) => score(accuracy)],
      ["Stops", ({ rule, stopRate }) => (rule === "fixed" ? undefined : score(stopRate))],
      ["Shared frames", ({ sharedFrames }) => score(sharedFrames)],
      ["Paid frames", ({ paidFrames }) => score(paidFrames)],
      ["Mpixels", ({ paidCost }) => formatCost(paidCost)],
      ["Frontier", (policy) => (frontiers(policy).length > 1 ? "both" : (frontiers(policy)[0] ?? "bound"))],
    ],
  );
}

export function strataTables(budget: BudgetReport): TextTable[] {
  return [...groupBy(budget.byStratum, ({ stratum }) => stratum)].map(([stratum, rows]) =>
    table(`By ${stratum}`, rows, [
      [stratum.replace(/^./, (first) => first.toUpperCase()), ({ value }) => value],
      ["Items", ({ items }) => count(items)],
      ["Best", ({ bestFixedCondition }) => bestFixedCondition],
      [measureOf(budget), ({ bestFixed }) => score(bestFixed)],
      [budget.continuous ? "Oracle gap" : "Headroom", ({ headroom }) => score(headroom)],
      ["95% interval", ({ intervals }) => formatInterval(intervals.headroom)],
      ["Confusion", ({ confusion }) => score(confusion)],
      ["Overwrite", ({ textOverwrite }) => score(textOverwrite)],
      ["Terminal", ({ terminalRegression }) => score(terminalRegression)],
      ...budget.regressions.map(
        ({ drop }, index): Column<BudgetStratum> => [
          `Drop ≥ ${drop}`,
          ({ regressions }) => score(regressions[index]?.rate),
        ],
      ),
    ]),
  );
}

export function coverageTable({ optionCoverage }: BudgetReport): TextTable {
  const alphabet = [...new Set(optionCoverage.flatMap(({ letters }) => letters.map(({ letter }) => letter)))].sort();
  const rowOf = (name: string, { letters }: OptionCoverage, key: "chosen" | "right", skew?: string): LetterRow => ({
    name,
    counts: new Map(letters.map((own) => [own.letter, own[key]])),
    skew,
  });
  const known = optionCoverage.find(({ skew }) => skew !== undefined);
  const rows = [
    ...optionCoverage.map((own) =>
      rowOf(own.condition, own, "chosen", own.collapsed ? `collapsed: ${score(own.skew)}` : score(own.skew)),
    ),
    ...(known ? [rowOf("right answers", known, "right")] : []),
  ];
  return table("Letters chosen", rows, [
    ["Condition", ({ name }) => name],
    ...alphabet.map((letter): Column<LetterRow> => [letter, ({ counts }) => count(counts.get(letter) ?? 0)]),
    ["Skew", ({ skew }) => skew],
  ]);
}

/** Shown only when it says something that the other tables do not. */
export function cellTable(budget: BudgetReport): TextTable {
  const isPlain = budget.clean && budget.cells.every(({ role }) => role === "grid" || role === "repeat");
  return table("Cells", isPlain ? [] : budget.cells, [
    ["Condition", ({ condition }) => condition],
    ["Role", ({ role }) => ROLES[role]],
    ["Replies", ({ items }) => count(items)],
    [measureOf(budget), ({ accuracy }) => score(accuracy)],
    ["Rows", (cell) => (cell.clean ? "clean" : describeFaults(cell) || "none")],
  ]);
}

export function matchedTables({ conditions, models, overlaps }: MatchedGrid): [TextTable, TextTable, TextTable] {
  type Model = MatchedGrid["models"][number];
  const name: Column<Model> = ["Model", (model) => model.name + (model.uninformative ? " (uninformative)" : "")];
  return [
    table("Curves", models, [
      name,
      ...conditions.map((condition, index): Column<Model> => [condition, ({ accuracies }) => score(accuracies[index])]),
    ]),
    table("Figures", models, [
      name,
      ["Best fixed", ({ bestFixed }) => score(bestFixed)],
      ["Oracle", ({ oracle }) => score(oracle)],
      ["Headroom", ({ headroom }) => score(headroom)],
      ["95% interval", ({ intervals }) => formatInterval(intervals.headroom)],
      ["Confusion", ({ confusion }) => score(confusion)],
      ["Overwrite", ({ textOverwrite }) => score(textOverwrite)],
      ["Terminal", ({ terminalRegression }) => score(terminalRegression)],
    ]),
    table("Overlap of the confused items", overlaps, [
      ["Models", ({ first, second }) => `${first}, ${second}`],
      ["Confused", (pair) => `${count(pair.firstConfused)}, ${count(pair.secondConfused)}`],
      ["Shared", ({ shared }) => count(shared)],
      ["Jaccard", ({ jaccard }) => score(jaccard)],
      [
        "By chance",
        ({ chanceJaccard: mean, chanceInterval }) =>
          chanceInterval && `${score(mean)} (${formatInterval(chanceInterval, 2)})`,
      ],
      ["Ratio", ({ ratio }) => score(ratio)],
      ["Test", ({ pValue }) => (pValue === undefined ? undefined : formatPValue(pValue))],
    ]),
  ];
}
