import { resolveServing } from "../../../core/evaluation/serving/serving.ts";
import { retryOutages } from "../../../platform/base/outages.ts";
import { untilAborted } from "../../../platform/base/waiting.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import { ReplyVerifier } from "../identity/verifier.ts";
import { currentTarget } from "../queue/queue.ts";
import type { ResponseCache } from "../queue/response-cache.ts";
import { ReplicaPool } from "../routing/pool.ts";
import type { Connect } from "../servers/endpoint-check.ts";
import type { GatewayStore } from "../tables.ts";
import type { Servers } from "./replica-admission.ts";

export interface CheckpointServers extends Servers {
  verifier: ReplyVerifier;
  withoutDefaultKey: boolean;
}

/** The servers that the checkpoint has now: the current ones, unless it has been posted with others. */
export async function followTarget(
  { store, replies, connect }: { store: GatewayStore; replies: ResponseCache; connect: Connect },
  job: Job,
  current: CheckpointServers | undefined,
  withoutDefaultKey: boolean,
): Promise<CheckpointServers> {
  const { target, identity } = await currentTarget(store.db, job.id);
  if (current?.target.version === target.version && current.withoutDefaultKey === withoutDefaultKey) return current;

  const leftByCrash = current ? [] : await replies.unverified(job.id);
  const serving = resolveServing(target.serving);
  const options = { recorded: identity ?? undefined, abandoned: job.aborted, retry: job.timing.retry };
  const pool = new ReplicaPool(connect(target.team, serving, withoutDefaultKey), serving, options);
  const settle = (keys: string[], areOwn: boolean): Promise<void> =>
    retryOutages(() => replies.settle(keys, areOwn), job.aborted);
  current?.pool.close();
  const opened = pool.open();
  if (leftByCrash.length > 0) {
    await untilAborted(opened, job.draining)
      .then(() =>
        settle(
          leftByCrash,
          pool.replicas.every(({ fault }) => fault?.kind !== "permanent"),
        ),
      )
      .catch((error: unknown) => {
        pool.close();
        throw error;
      });
  }
  const verifier = new ReplyVerifier(settle, 1000 * (serving.outageSeconds + serving.timeoutSeconds));
  return { target, pool, verifier, withoutDefaultKey };
}
