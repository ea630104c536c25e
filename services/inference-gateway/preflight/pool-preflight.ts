import type { Preflight } from "../../../protos/types.ts";
import { type CallOptions, call } from "../routing/call.ts";
import type { ReplicaPool } from "../routing/pool.ts";
import type { Replica } from "../routing/replica.ts";
import { runPreflight, type Subject } from "./preflight.ts";

class ReplicaLost extends Error {}

export interface PoolPreflightOptions
  extends Pick<Subject, "largestTrial" | "generation">,
    Omit<CallOptions, "choose"> {
  /** Only asks each replica what it serves. */
  skipPreflight: boolean;
}

/** Each replica is tried for itself, since each was started with its own flags. */
export async function preflightPool(pool: ReplicaPool, options: PoolPreflightOptions): Promise<Preflight[]> {
  for (;;) {
    await pool.whenUp(options.waiting);
    const tried = await Promise.allSettled(pool.replicas.map((replica) => preflightReplica(pool, replica, options)));
    const results = tried.map((result) => {
      if (result.status === "rejected") throw result.reason;
      return result.value;
    });
    if (results.some(({ server }) => server)) return results;
  }
}

async function preflightReplica(
  pool: ReplicaPool,
  replica: Replica,
  options: PoolPreflightOptions,
): Promise<Preflight> {
  const { endpoint } = replica.server;
  const ask: Subject["ask"] = async (request) => {
    const called = await call(pool, request, { ...options, choose: (up) => up.filter((one) => one === replica) });
    if (!called) throw new ReplicaLost();
    return called;
  };
  try {
    const server = replica.isUp ? replica.identity : undefined;
    if (server && options.skipPreflight) return { endpoint, server, faults: [], warnings: [] };
    if (server) return await runPreflight({ ...options, endpoint, server, ask });
  } catch (error) {
    if (!(error instanceof ReplicaLost)) throw error;
  }
  const { kind, reason = "", message = "no answer" } = replica.fault ?? {};
  if (kind === "permanent") return { endpoint, faults: [{ reason, message: `It ${message}.` }], warnings: [] };
  return {
    endpoint,
    faults: [],
    warnings: [
      { reason: "REPLICA_UNCHECKED", message: `It was away during preflight, and so is unchecked (${message}).` },
    ],
  };
}
