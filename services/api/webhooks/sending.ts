import { at } from "../../../core/base/collections.ts";
import { FramegaugeError, messageOf, notFound } from "../../../core/base/errors.ts";
import { jittered } from "../../../core/base/retry.ts";
import { fromNow, json, NOW } from "../../../platform/database/database.ts";
import type { Lease } from "../../../platform/database/leases.ts";
import type { Job, Worker } from "../../../platform/jobs/dispatcher.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { WebhookAttempt, WebhookMessage } from "../../../protos/types.ts";
import { type ApiCaller, mintId } from "../auth/caller.ts";
import type { ApiStore } from "../tables.ts";
import type { DeliveryRow } from "./deliveries.ts";
import { GONE, post, type ReceiverRules, receiverOf } from "./receiver.ts";
import { deleteWebhook, findWebhook, type WebhookRow } from "./webhooks.ts";

export interface WebhookOptions extends ReceiverRules {
  deadlineMs: number;
  /** The longest wait before each attempt after the first. */
  retryMs: number[];
}

const RECEIVERS_AT_ONCE = 256;
const LONGEST_RETRY_AFTER_MS = 24 * 3_600_000;

/** A job is one webhook's next attempt, so a dead receiver takes one slot however many messages wait for it. */
export function webhookWorker(store: ApiStore, { peers, log }: Platform, options: WebhookOptions): Worker {
  const due = store.db.selectFrom("deliveries").where("state", "=", "pending").where("nextAttemptTime", "<=", NOW);
  const nextOf = (webhook: string): Promise<DeliveryRow | undefined> =>
    due.selectAll().where("webhook", "=", webhook).orderBy("nextAttemptTime").limit(1).executeTakeFirst();

  /** The body is stored before the first attempt, so that every attempt sends the same bytes. */
  async function writeBody(delivery: DeliveryRow, { lease, draining }: Job): Promise<string> {
    const { id, event, news, reports, createTime } = delivery;
    const { team, checkpoint, labels, verdict } = news;
    const sources = [{ checkpoint, labels, reports, verdict }];
    const { points } = await peers.reporting.drawPoints({ sources }, { team, signal: draining });
    const { metrics, calibration } = at(points, 0);
    const timestamp = createTime.toISOString();
    const message: WebhookMessage = { type: event, timestamp, data: { ...news, calibration, metrics } };
    const body = JSON.stringify(message);
    await store.transaction((db) => db.updateTable("deliveries").set({ body }).where("id", "=", id).execute(), lease);
    return body;
  }

  async function attempt(delivery: DeliveryRow, job: Job): Promise<WebhookAttempt> {
    const body = delivery.body ?? (await writeBody(delivery, job));
    const { team, receiver } = await findWebhook(store.db, delivery.news.team, delivery.webhook);
    await job.lease.confirm();
    return send(options, { team, receiver }, { id: delivery.id, body }, job.aborted);
  }

  async function record(
    { id, webhook, attempts, news }: DeliveryRow,
    made: WebhookAttempt,
    lease?: Lease,
  ): Promise<void> {
    const waitMs = made.status === GONE ? undefined : options.retryMs[attempts.length];
    const state = made.failure === undefined ? "delivered" : waitMs === undefined ? "failed" : "pending";
    const askedMs = Math.min(LONGEST_RETRY_AFTER_MS, 1000 * (made.retryAfterSeconds ?? 0));
    await store.transaction(async (db) => {
      await db
        .updateTable("deliveries")
        .set({ attempts: json([...attempts, made]), nextAttemptTime: fromNow(jittered(waitMs ?? 0)) })
        // Never set the state back to pending, since the webhook may have been deleted meanwhile.
        .set({ state: state === "pending" ? undefined : state })
        .where("id", "=", id)
        .execute();
      // Retry-After speaks for the receiver, and so for all that waits for it.
      if (askedMs > 0) {
        await db
          .updateTable("deliveries")
          .set({ nextAttemptTime: fromNow(askedMs) })
          .where((row) => row.and({ webhook, state: "pending" }))
          .where("nextAttemptTime", "<", fromNow(askedMs))
          .execute();
      }
    }, lease);
    if (made.status === GONE) await deleteWebhook(store, news.team, webhook);
    log[made.failure ? "warn" : "info"]({ webhook, delivery: id, state, failure: made.failure }, "tried a webhook");
  }

  return {
    name: "webhook",
    capacity: RECEIVERS_AT_ONCE,
    async pending() {
      const rows = await due
        .select("webhook")
        .groupBy("webhook")
        .orderBy(({ fn }) => fn.min("nextAttemptTime"))
        .execute();
      return rows.map(({ webhook }) => webhook);
    },
    async run(job) {
      const delivery = await nextOf(job.id);
      if (delivery && !job.draining.aborted) await record(delivery, await attempt(delivery, job), job.lease);
    },
    async onFault(webhook, error, fatal) {
      const delivery = fatal && (await nextOf(webhook));
      if (delivery) await record(delivery, unsent(error));
    },
  };
}

/** Sends one signed message now. It is neither stored nor sent again. */
export async function testWebhook(
  db: ApiStore["db"],
  options: WebhookOptions,
  id: string,
  { team, signal }: ApiCaller,
): Promise<WebhookAttempt> {
  const webhook = await findWebhook(db, team, id);
  if (webhook.deleteTime) throw notFound("webhook", id);
  const body = JSON.stringify({ type: "webhook.test", timestamp: new Date().toISOString(), data: { team } });
  return send(options, webhook, { id: `msg-${mintId()}`, body }, signal);
}

async function send(
  options: WebhookOptions,
  { team, receiver }: Pick<WebhookRow, "team" | "receiver">,
  message: { id: string; body: string },
  signal: AbortSignal,
): Promise<WebhookAttempt> {
  const [time, started] = [new Date().toISOString(), performance.now()];
  try {
    const outcome = await post(receiverOf(options, team, receiver), message, options.deadlineMs, signal);
    return { time, latencySeconds: Math.round(performance.now() - started) / 1000, ...outcome };
  } catch (error) {
    if (!(error instanceof FramegaugeError)) throw error;
    return unsent(error);
  }
}

function unsent(error: unknown): WebhookAttempt {
  return { time: new Date().toISOString(), latencySeconds: 0, failure: `not sent: ${messageOf(error)}` };
}
