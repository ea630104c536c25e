import { at } from "../../../core/base/collections.ts";
import type { Call, CallsRequested, CallTarget, EvaluationRevision, Reply } from "../../../protos/types.ts";
import { nextBatches } from "../queue/queue.ts";
import { type ResponseCache, replyKeys } from "../queue/response-cache.ts";
import type { GatewayStore, PreflightResult } from "../tables.ts";
import { MOST_SAMPLES, type Samples } from "./samples.ts";

/** Calls of a checkpoint whose replies are stored, and that would be sent today as they were then. */
export async function storedCalls(
  { store, replies, samples }: { store: GatewayStore; replies: ResponseCache; samples: Samples },
  evaluation: EvaluationRevision,
  target: CallTarget,
  preflightResult: PreflightResult,
): Promise<{ batch: CallsRequested; call: Call; reply: Reply }[]> {
  const kept = (await samples.read()).filter(
    ({ key, batch }) => at(replyKeys(batch, target, preflightResult), 0) === key,
  );
  // The replies of 0.1.0 have no samples, but the evaluation may be about to reuse some.
  const upcoming = kept.length < MOST_SAMPLES ? await nextBatches(store.db, evaluation, [], MOST_SAMPLES) : [];
  const calls = new Map(
    [...kept.map(({ batch }) => batch), ...upcoming].flatMap((batch) =>
      replyKeys(batch, target, preflightResult).map(
        (key, index) => [key, { batch, call: at(batch.calls, index) }] as const,
      ),
    ),
  );
  const stored = await replies.find([...calls.keys()]);
  const keys = [...stored.keys()].sort().slice(0, MOST_SAMPLES);
  return keys.map((key) => ({
    ...(calls.get(key) as { batch: CallsRequested; call: Call }),
    reply: stored.get(key) as Reply,
  }));
}
