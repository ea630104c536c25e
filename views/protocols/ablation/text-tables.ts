// An ablation report in words and cells, which the terminal and the pages each lay out.
import { counted, formatInterval, formatScore, formatSigned } from "../../../core/base/wording.ts";
import { SMALL_EFFECT } from "../../../core/protocols/ablation/conditions.ts";
import type { AblationFactor, AblationReport, TaskAblation } from "../../../protos/types.ts";
import { type Column, type TextTable, table } from "../../model/text-table.ts";

const FACTOR_NAMES: Record<AblationFactor, string> = {
  vision: "Vision",
  frames: "Several frames",
  order: "Order",
  direction: "Direction",
};

export const EFFECTS_NOTE =
  `An effect matters if it is clearly above 0, and is small if it is clearly under ${SMALL_EFFECT} points. ` +
  "Lost items are right only with full, and gained ones only without. Luck alone flips as many each way.";

export function measureOf({ continuous }: AblationReport): string {
  return continuous ? "Score" : "Accuracy";
}

export function conditionTable(ablation: AblationReport): TextTable {
  const { conditions, chanceAccuracy: accuracy } = ablation;
  const chance = accuracy === undefined ? [] : [{ condition: "(chance)", accuracy, interval: undefined }];
  return table(
    `${measureOf(ablation)} by condition`,
    [...conditions, ...chance],
    [
      ["Condition", ({ condition }) => condition],
      [measureOf(ablation), (row) => formatScore(row.accuracy)],
      ["95% interval", ({ interval }) => formatInterval(interval)],
    ],
  );
}

export function effectTable({ effects }: AblationReport): TextTable {
  return table("Effects", effects, [
    ["Effect", ({ factor, condition }) => `${FACTOR_NAMES[factor]} (full − ${condition})`],
    ["Points", ({ difference }) => formatSigned(difference)],
    ["95% interval", ({ interval }) => formatInterval(interval)],
    ["Lost", ({ lost }) => String(lost)],
    ["Gained", ({ gained }) => String(gained)],
    ["Verdict", ({ verdict }) => verdict],
  ]);
}

/** Both are empty for a single task, which would only repeat the whole. */
export function taskTables(ablation: AblationReport): TextTable[] {
  const { byTask, conditions, effects } = ablation;
  const tasks = byTask.length > 1 ? byTask : [];
  const name: Column<TaskAblation> = ["Task", ({ task }) => task];
  const accuracies = conditions.map(
    ({ condition }, column): Column<TaskAblation> => [
      condition,
      (own) => formatScore(own.conditions[column]?.accuracy, 1),
    ],
  );
  const verdicts = effects.map(
    ({ factor }, column): Column<TaskAblation> => [
      FACTOR_NAMES[factor],
      (own) => `${formatSigned(own.effects[column]?.difference, 1)} ${own.effects[column]?.verdict}`,
    ],
  );
  return [
    table(`${measureOf(ablation)} by task`, tasks, [
      name,
      ["Items", ({ items }) => String(items)],
      ...accuracies,
      ["(chance)", ({ chanceAccuracy }) => (chanceAccuracy === undefined ? undefined : formatScore(chanceAccuracy, 1))],
    ]),
    table("Effects by task", tasks, [name, ...verdicts]),
  ];
}

export function describeSubset({ subsetItems, effects }: AblationReport): string | undefined {
  if (!subsetItems || effects.some(({ verdict }) => verdict === "uninformative")) return undefined;
  const items = counted(subsetItems, "item needs", "items need");
  return `${items} several frames and their order. --export-subset FILE writes those as a dataset.`;
}
