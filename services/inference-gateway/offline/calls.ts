// The calls of an offline checkpoint. No worker takes them: they wait in the queue until their replies are stored.
import { paginate } from "../../../core/base/collections.ts";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { type ResolvedServing, resolveServing } from "../../../core/evaluation/serving/serving.ts";
import { restoreTexts } from "../../../core/evaluation/shared-texts.ts";
import { captionsForFrames } from "../../../core/evaluation/two-stage.ts";
import { decode, encode } from "../../../protos/codec.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type {
  CallsRequested,
  CallTarget,
  EvaluationRevision,
  Generation,
  ServerIdentity,
} from "../../../protos/types.ts";
import { reviewTimes } from "../preflight/times-check.ts";
import { currentTarget, hasAllBatches } from "../queue/queue.ts";
import { type ResponseCache, replyKeys } from "../queue/response-cache.ts";
import type { Profile } from "../servers/profile.ts";
import { profileOf } from "../servers/profiles.ts";
import { reviewSettings } from "../servers/review.ts";
import type { GatewayStore, PreflightResult } from "../tables.ts";

export interface OfflineTools {
  store: GatewayStore;
  replies: ResponseCache;
}

export interface OfflineRun {
  evaluation: EvaluationRevision;
  target: CallTarget;
  serving: ResolvedServing;
  profile: Profile;
  generation: Generation;
  /** What can be said of a server that is never seen. */
  assumed: PreflightResult;
}

/** A batch with only its unanswered calls, and their keys. */
export interface PendingBatch {
  batch: CallsRequested;
  keys: string[];
}

const BATCHES_AT_ONCE = 20;

const UNCHECKED = {
  reason: "REPLIES_IMPORTED",
  message: "The replies were imported, so nothing shows which weights gave them, or that the server kept every frame.",
};

export async function openOfflineRun({ db }: GatewayStore, team: string, id: string): Promise<OfflineRun> {
  const row = await db
    .selectFrom("evaluations")
    .select(["revision", "terms", "checkpoint"])
    .where((own) => own.and({ team, id }))
    .where(hasAllBatches(db))
    .executeTakeFirst();
  if (!row?.terms || !row.checkpoint) {
    throw new FramegaugeError("precondition", "REQUESTS_NOT_READY", `The trials of ${id} are still being built.`);
  }
  const { target } = await currentTarget(db, row.checkpoint);
  const serving = resolveServing(target.serving);
  const server: ServerIdentity = { profile: serving.profile ?? "vllm", serves: serving.servedModel };
  const proposal = { ...row.terms, server, servedModel: serving.servedModel };
  const { faults, warnings } = reviewSettings(proposal);
  if (faults[0]) throw new FramegaugeError("precondition", faults[0].reason, faults[0].message);
  const { frameTimes, check } = reviewTimes(proposal);
  const ofTimes = check.reason ? [{ reason: check.reason, message: check.found }] : [];
  return {
    evaluation: { team, id, revision: row.revision },
    target,
    serving,
    profile: profileOf(server.profile),
    generation: row.terms.generation,
    assumed: {
      server,
      preflights: [],
      warnings: [UNCHECKED, ...warnings, ...ofTimes],
      summary: { frameTimes, acceptedFaults: [] },
    },
  };
}

/** Goes through the open batches, sends on the replies that are stored by now, and yields the calls that are left. */
export async function* settleBatches({ store, replies }: OfflineTools, run: OfflineRun): AsyncIterable<PendingBatch> {
  const { evaluation, target, assumed } = run;
  const own = { evaluation: evaluation.id, revision: evaluation.revision };
  const open = store.db
    .selectFrom("batches")
    .select(["number", "payload"])
    .where((row) => row.and(own))
    .where("payload", "is not", null)
    .orderBy("number")
    .limit(BATCHES_AT_ONCE);
  for (let after = -1; ; ) {
    const rows = await open.where("number", ">", after).execute();
    if (rows.length === 0) return;
    for (const { number, payload } of rows) {
      after = number;
      const stored = decode("CallsRequested", payload as Uint8Array);
      const batch = captionsForFrames(restoreTexts(stored));
      const keys = replyKeys(batch, target, assumed);
      const found = await replies.find(keys);
      const left = <T>(values: T[]): T[] => values.filter((_, index) => !found.has(keys[index] as string));
      const answers = batch.calls.flatMap(({ id }, index) => {
        const reply = found.get(keys[index] as string);
        return reply ? [{ id, reply }] : [];
      });
      const calls = left(stored.calls);
      if (answers.length > 0) {
        await store.transaction(async (db, publish) => {
          const rest = calls.length > 0 ? encode("CallsRequested", { ...stored, calls }) : null;
          const queued = db.updateTable("batches").where((row) => row.and({ ...own, number }));
          await queued.set({ payload: rest }).where("payload", "is not", null).execute();
          const facts = { warnings: assumed.warnings, server: assumed.server, preflight: assumed.summary };
          for (const page of paginate(answers, EVENT_PAGE_BYTES, eventBytes)) {
            publish("calls.answered", { evaluation, recipient: batch.recipient, answers: page, ...facts });
          }
        });
      }
      if (calls.length > 0) yield { batch: { ...batch, calls: left(batch.calls) }, keys: left(keys) };
    }
  }
}
