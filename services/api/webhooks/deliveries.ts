// A delivery is recorded exactly once, in the transaction that ends an evaluation or decides a verdict.
import type { Kysely, Selectable, Transaction } from "kysely";
import { json } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type {
  EntryReport,
  ListWebhookDeliveriesRequest,
  ListWebhookDeliveriesResponse,
  Verdict,
  WebhookData,
  WebhookDelivery,
} from "../../../protos/types.ts";
import { mintId } from "../auth/caller.ts";
import { toEvaluation } from "../evaluations/evaluations.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import type { ApiTables, EvaluationRow } from "../tables.ts";
import { findWebhook, type WEBHOOK_EVENTS } from "./webhooks.ts";

export type DeliveryRow = Selectable<ApiTables["deliveries"]>;
type News = Pick<WebhookData, "team" | "model" | "checkpoint" | "revision" | "evaluation" | "verdict">;

export function announceEvaluation(db: Transaction<ApiTables>, row: EvaluationRow): Promise<void> {
  const { team, model, checkpoint, revision } = row;
  const news = { team, model, checkpoint, revision, evaluation: toEvaluation(row) };
  return announce(db, "evaluation.ended", news, [{ entry: row.suiteEntry, evaluation: row.id, revision }]);
}

export function announceVerdict(db: Transaction<ApiTables>, team: string, verdict: Verdict): Promise<void> {
  const { model, checkpoint, revision } = verdict;
  const reports = verdict.entries.flatMap(({ entry, evaluation, reportRevision }) =>
    evaluation ? [{ entry, evaluation, revision: reportRevision }] : [],
  );
  return announce(db, "verdict.decided", { team, model, checkpoint, revision, verdict }, reports);
}

async function announce(
  db: Transaction<ApiTables>,
  event: (typeof WEBHOOK_EVENTS)[number],
  news: News,
  reports: EntryReport[],
): Promise<void> {
  const { team, model } = news;
  const webhooks = await db
    .selectFrom("webhooks")
    .select(["id", "events"])
    .where("team", "=", team)
    .where("deleteTime", "is", null)
    .where((row) => row.or([row("model", "is", null), row("model", "=", model)]))
    // With this lock, a deletion of the webhook waits, and then cancels these deliveries too.
    .forShare()
    .execute();
  const listening = webhooks.filter(({ events }) => events.includes(event));
  if (listening.length === 0) return;
  const { step, labels } = await findCheckpoint(db, team, model, news.checkpoint);
  const shared = { event, news: json({ ...news, step: step ?? undefined, labels }), reports: json(reports) };
  await db
    .insertInto("deliveries")
    .values(listening.map(({ id }) => ({ ...shared, id: `msg-${mintId()}`, webhook: id, attempts: json([]) })))
    .execute();
}

export async function listDeliveries(
  db: Kysely<ApiTables>,
  team: string,
  request: ListWebhookDeliveriesRequest,
): Promise<ListWebhookDeliveriesResponse> {
  const { id: webhook } = await findWebhook(db, team, request.id);
  const query = db
    .selectFrom("deliveries")
    .select(["id", "event", "news", "state", "attempts", "sequence", "createTime", "nextAttemptTime"])
    .where((row) => row.and({ webhook, state: request.state }));
  const { rows, nextPageToken } = await readPage(query, request, "desc");
  return { deliveries: rows.map(toDelivery), nextPageToken };
}

function toDelivery(row: Omit<DeliveryRow, "webhook" | "reports" | "body">): WebhookDelivery {
  const { id, event, state, attempts } = row;
  const { model, checkpoint, evaluation, revision } = row.news;
  return {
    id,
    event,
    model,
    checkpoint,
    evaluation: evaluation?.id,
    revision,
    state,
    attempts,
    createTime: row.createTime.toISOString(),
    nextAttemptTime: state === "pending" ? row.nextAttemptTime.toISOString() : undefined,
  };
}
