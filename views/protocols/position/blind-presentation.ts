import { formatInterval, formatScore } from "../../../core/base/wording.ts";
import type { BlindFigures, BlindReport } from "../../../protos/types.ts";

/** A header, the overall metrics, and then each task's metrics if there are several tasks. */
export function blindRows({ overall, byTask }: BlindReport): string[][] {
  const rowOf = ([name, figures]: [string, BlindFigures]): string[] => [
    name,
    figures.items.toLocaleString("en-US"),
    formatScore(figures.accuracy, 1),
    formatInterval(figures.interval) ?? "n/a",
    formatScore(figures.chanceAccuracy, 1),
    figures.aboveChance === undefined ? "n/a" : figures.aboveChance ? "yes" : "no",
  ];
  const tasks = Object.entries(byTask).sort(([a], [b]) => (a < b ? -1 : 1));
  return [
    ["Task", "Items", "Accuracy", "95% interval", "Chance", "Above chance"],
    rowOf(["Overall", overall]),
    ...(tasks.length > 1 ? tasks.map(rowOf) : []),
  ];
}
