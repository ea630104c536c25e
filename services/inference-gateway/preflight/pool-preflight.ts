import type { Preflight } from "../../../protos/types.ts";
import { type CallOptions, call } from "../routing/call.ts";
import { FatalFault, type ReplicaPool } from "../routing/pool.ts";
import type { Replica } from "../routing/replica.ts";
import { reviewOnly, runPreflight } from "./preflight.ts";
import { compareReplicas } from "./replica-check.ts";
import { fault, summarise, warning } from "./results.ts";
import type { Subject } from "./subject.ts";

/** The largest trial may crash a server, and must not crash it again after every restart. */
export const MOST_ROUNDS = 3;

class ReplicaLost extends Error {}

export interface PoolPreflightOptions
  extends Pick<Subject, "largestTrial" | "generation">,
    Omit<CallOptions, "choose"> {
  /** Only asks each replica what it serves. */
  skipPreflight: boolean;
}

/**
 * Each replica is checked separately, since each was started with its own flags. Replicas with an `earlier` result are
 * not checked again, and the other replicas are compared with them.
 */
export async function preflightPool(
  pool: ReplicaPool,
  options: PoolPreflightOptions,
  earlier: Preflight[] = [],
): Promise<Preflight[]> {
  const known = earlier.filter(({ server }) => server);
  const untried = pool.replicas.filter(({ server }) => !known.some(({ endpoint }) => endpoint === server.endpoint));
  for (let round = 0; round < MOST_ROUNDS; round++) {
    await pool.whenUp(options.waiting);
    const tried = await Promise.allSettled(untried.map((replica) => preflightReplica(pool, replica, options)));
    const results = tried.map((result) => {
      if (result.status === "rejected") throw result.reason;
      return result.value;
    });
    // Once an evaluation is running, a replica that is out of service is left out and does not block it.
    const all = [...known, ...results.filter(({ server }) => server || known.length === 0)];
    if (all.some(({ server }) => server)) return compareReplicas(all, pool.serving);
  }
  throw unfinishedPreflight();
}

export function unfinishedPreflight(): FatalFault {
  const message = `The servers went away during preflight ${MOST_ROUNDS} times. The largest trial may exhaust their memory.`;
  return new FatalFault("PREFLIGHT_UNFINISHED", message);
}

/** The result names no server when the replica was out of service, or went out before the checks had ended. */
export async function preflightReplica(
  pool: ReplicaPool,
  replica: Replica,
  options: PoolPreflightOptions,
): Promise<Preflight> {
  const { endpoint } = replica.server;
  const { largestTrial, generation, waiting: signal } = options;
  const ask: Subject["ask"] = async (request) => {
    const called = await call(pool, request, { ...options, choose: (up) => up.filter((one) => one === replica) });
    if (!called) throw new ReplicaLost();
    return called;
  };
  const server = replica.isUp ? replica.identity : undefined;
  try {
    const { servedModel, acceptedFaults } = pool.serving;
    const subject: Subject | undefined = server && {
      ...{ endpoint, server, servedModel, largestTrial, generation, acceptedFaults, ask, signal },
      inspect: () => replica.server.inspect(signal),
      renderPrompt: (request) => replica.server.renderPrompt(request, signal),
    };
    if (subject) return await (options.skipPreflight ? reviewOnly : runPreflight)(subject);
  } catch (error) {
    if (!(error instanceof ReplicaLost)) throw error;
  }
  const { kind, reason = "", message = "no answer" } = replica.fault ?? {};
  const check =
    kind === "permanent"
      ? fault("model", reason, `It ${message}.`)
      : warning(
          "model",
          "REPLICA_UNCHECKED",
          `It was away during preflight, and gets no trial until it has passed (${message}).`,
        );
  return { endpoint, ...summarise([check]) };
}
