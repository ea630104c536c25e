import { range } from "../../core/base/collections.ts";
import type { Measured } from "./commands.ts";
import { type BenchServer, type ServerOptions, startServer } from "./server.ts";

/** A line of the table. */
export interface Finding {
  measure: string;
  target: string;
  /** What the runs are ordered by, to take their median. */
  value: number;
  measured: string;
  holds: boolean;
}

export interface Bench {
  /** An empty folder, which is removed afterwards. */
  folder: string;
  /** The fraction of the full workload to run. */
  scale: number;
}

export function atMost(measure: string, most: number, value: number, detail: string): Finding {
  return {
    measure,
    target: `≤ ${Number(most.toFixed(2))}`,
    value,
    measured: `${value.toFixed(2)} (${detail})`,
    holds: value <= most,
  };
}

export function secondsRatio(measure: string, most: number, ours: number, theirs: number): Finding {
  return atMost(measure, most, ours / theirs, `${ours.toFixed(2)} s ÷ ${theirs.toFixed(2)} s`);
}

export type Measure = (bench: Bench) => Promise<Finding[]>;

export async function withServers<T>(
  replicas: number,
  options: ServerOptions,
  use: (servers: BenchServer[]) => Promise<T>,
): Promise<T> {
  const servers = await Promise.all(range(replicas).map(() => startServer(options)));
  try {
    return await use(servers);
  } finally {
    for (const server of servers) server.close();
  }
}

/** Includes the ratio of CPU time, which is more reliable on a busy machine. */
export function timeRatio(a: Measured, b: Measured): string {
  const ratio = (time: "seconds" | "cpuSeconds"): string =>
    `${(a[time] / b[time]).toFixed(1)} (${a[time].toFixed(1)} s ÷ ${b[time].toFixed(1)} s)`;
  return `${ratio("seconds")}; of CPU time, ${ratio("cpuSeconds")}`;
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
