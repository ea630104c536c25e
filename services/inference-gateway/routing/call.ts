import { backoffMs, pause } from "../../../core/base/retry.ts";
import { untilAborted } from "../../../platform/base/waiting.ts";
import {
  type Attempt,
  isMissing,
  type ModelRequest,
  type ServerFault,
  type ServerReply,
} from "../servers/model-server.ts";
import type { ReplicaPool } from "./pool.ts";
import type { Replica } from "./replica.ts";

/** A rate limit, or a server that goes down, says little about the call, so it takes this many to use up an attempt. */
const SERVER_FAULTS_PER_ATTEMPT = 5;

/** The attempts that a call has used up. */
export interface FaultTally {
  ownFaults: number;
  serverFaults: number;
}

export interface CallOptions {
  /** Carries on the count of an earlier try, which ended because no replica could be chosen. */
  tally?: FaultTally;
  /** Which of the replicas that are up may take the next attempt. `failedOn` took the last one. */
  choose(up: Replica[], failedOn: Replica | undefined): Replica[];
  /** Runs once a slot is taken, and may throw to cancel the attempt. */
  beforeAttempt?(replica: Replica): Promise<void>;
  onAttempt?(attempt: Attempt, seconds: number): void;
  /** Ends the waits between attempts. */
  waiting: AbortSignal;
  /** Ends an attempt that is in flight. */
  sending: AbortSignal;
}

export type Called = { endpoint: string } & ({ reply: ServerReply; seconds: number } | { fault: ServerFault });

/**
 * Gets one request answered, through faults, rate limits and outages. Undefined when `choose` accepts no replica.
 * Throws a FatalFault when the whole pool is lost.
 */
export async function call(
  pool: ReplicaPool,
  request: ModelRequest,
  options: CallOptions,
): Promise<Called | undefined> {
  const { choose, beforeAttempt, onAttempt, waiting, sending, tally = { ownFaults: 0, serverFaults: 0 } } = options;
  let failedOn: Replica | undefined;
  let wasRejected = false;
  for (;;) {
    const replica = await pool.acquire((up) => choose(up, failedOn), waiting);
    if (!replica) return undefined;
    const { endpoint } = replica.server;
    let attempt: Attempt;
    let seconds: number;
    try {
      await beforeAttempt?.(replica);
      const startedAt = performance.now();
      attempt = await replica.server.ask(request, sending);
      seconds = (performance.now() - startedAt) / 1000;
      replica.learn(attempt, startedAt);
    } finally {
      pool.release(replica);
    }
    onAttempt?.(attempt, seconds);

    if ("reply" in attempt) {
      if (await untilAborted(replica.verifyIdentity(attempt), sending))
        return { endpoint, reply: attempt.reply, seconds };
      continue;
    }
    const { fault } = attempt;
    if (isMissing(fault)) await untilAborted(replica.examine(fault), waiting);
    if ((fault.kind === "rejected" || fault.kind === "permanent") && (replica.isUp || !isMissing(fault))) {
      // A broken replica fails fastest, and so would take most of the calls.
      const hasOther =
        choose(
          pool.replicas.filter((one) => one.isUp && one !== replica),
          replica,
        ).length > 0;
      if (fault.kind === "rejected" && hasOther && !wasRejected) {
        [wasRejected, failedOn] = [true, replica];
        continue;
      }
      // A server that now serves something else is out of service, and another replica may take the call.
      const reconnected = attempt.reconnected || fault.kind === "permanent";
      if (await untilAborted(replica.verifyIdentity({ ...attempt, reconnected }), sending)) return { endpoint, fault };
      continue;
    }
    if (!isMissing(fault)) await untilAborted(replica.examine(fault), waiting);
    const isItsFault = replica.isUp && fault.kind !== "busy";
    if (isItsFault) tally.ownFaults += 1;
    else tally.serverFaults += 1;
    const spent = tally.ownFaults + tally.serverFaults / SERVER_FAULTS_PER_ATTEMPT;
    if (replica.isUp && spent >= pool.serving.maxAttempts) return { endpoint, fault };
    // A call that brings a server down each time must not do so for ever.
    if (spent >= 2 * pool.serving.maxAttempts) return { endpoint, fault };
    failedOn = replica;
    if (isItsFault) await pause(backoffMs(tally.ownFaults, pool.retry), waiting);
  }
}
