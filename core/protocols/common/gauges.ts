// Prometheus gauges as plain data, so that a protocol can declare its own.
import type { Interval } from "../../../protos/types.ts";

export type Labels = Record<string, string | number>;

export type Sample = [labels: Labels, value: number | undefined];

export interface GaugeDefinition<Source> {
  name: string;
  help: string;
  /** Beside team, model and suite_entry. */
  labels?: string[];
  /** An undefined value is left out, never exported as 0. */
  samples(source: Source): Sample[] | undefined;
}

/** A dataset names its own tasks, so only the largest are exported. */
export const MOST_TASKS = 20;

/** Reports are in percent, and Prometheus wants ratios. */
export function ratio(percent: number | undefined, divisor = 100): number | undefined {
  return percent === undefined ? undefined : percent / divisor;
}

export function bounds(interval: Interval | undefined, labels: Labels, divisor?: number): Sample[] {
  return [
    [{ ...labels, bound: "lower" }, ratio(interval?.low, divisor)],
    [{ ...labels, bound: "upper" }, ratio(interval?.high, divisor)],
  ];
}

export function largestTasks<Task extends { items: number }>(tasks: Task[] = []): Task[] {
  return tasks.toSorted((a, b) => b.items - a.items).slice(0, MOST_TASKS);
}
