import { range } from "../../core/collections.ts";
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
  /** Of the full workload. */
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

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
