import type { Warning } from "../../protos/types.ts";
import { groupBy } from "../base/collections.ts";
import { quoteSome } from "../base/wording.ts";
import { DEFAULT_TASK } from "../evaluation/item.ts";

/** Accuracy is a mean over tasks, so a typo that creates a one-item task gives that item the weight of a full task. */
export function taskWarnings(rows: { task: string }[]): Warning[] {
  const tasks = new Set(rows.map(({ task }) => task));
  const warnings: Warning[] = [];
  const spellings = groupBy(tasks, (task) =>
    task
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s\p{Cf}_.-]/gu, ""),
  );
  const similar = [...spellings.values()].filter((names) => names.length > 1).flat();
  if (similar.length > 0) {
    const message = `These tasks differ only in spelling, but count as separate tasks: ${quoteSome(similar)}.`;
    warnings.push({ reason: "SIMILAR_TASKS", message });
  }
  if (tasks.size > 1 && tasks.has(DEFAULT_TASK)) {
    const message = `Some items name no task. They form the task "${DEFAULT_TASK}", which weighs as much as any other.`;
    warnings.push({ reason: "ITEMS_WITHOUT_TASK", message });
  }
  return warnings;
}
