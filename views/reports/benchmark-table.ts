import { formatScore } from "../../core/base/wording.ts";
import type { BenchmarkReport } from "../../protos/types.ts";

export const BENCHMARK_NOTE = "An unreadable reply counts as wrong here, and is never guessed.";

/** A column for each condition, and a row for the figure and for each group. */
export function benchmarkTable({ scores }: BenchmarkReport): { columns: string[]; rows: string[][] } {
  const groups = scores[0]?.groups ?? [];
  return {
    columns: ["Part", ...scores.map(({ condition }) => condition)],
    rows: [
      ["Overall", ...scores.map(({ score }) => formatScore(score, 1))],
      ...groups.map(({ group }, index) => [group, ...scores.map((one) => formatScore(one.groups[index]?.score, 1))]),
    ],
  };
}
