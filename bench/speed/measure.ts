import { range } from "../../core/base/collections.ts";
import type { Measured } from "./commands.ts";
import { type BenchServer, type ServerOptions, startServer } from "./server.ts";

/** A line of the table. */
export interface Finding {
  measure: string;
  target: string;
  measured: string;
  holds: boolean;
}

export interface Bench {
  /** An empty folder, which is removed afterwards. */
  folder: string;
  /** The fraction of the full workload to run. */
  scale: number;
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
