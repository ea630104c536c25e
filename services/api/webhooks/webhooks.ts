import type { Kysely, Selectable } from "kysely";
import { messageOf, notFound, refuseProblems } from "../../../core/base/errors.ts";
import { checkName } from "../../../core/base/names.ts";
import { json, NOW } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type {
  CreateWebhookRequest,
  ListWebhooksRequest,
  ListWebhooksResponse,
  Problem,
  Webhook,
} from "../../../protos/types.ts";
import { type ApiCaller, mintId } from "../auth/caller.ts";
import type { ApiStore, ApiTables } from "../tables.ts";
import { httpUrlOf, type ReceiverRules, receiverOf } from "./receiver.ts";

type Db = Kysely<ApiTables>;
export type WebhookRow = Selectable<ApiTables["webhooks"]>;

export const WEBHOOK_EVENTS = ["evaluation.ended", "verdict.decided"] as const;

const VARIABLE_NAME = /^(?!whsec_)[A-Za-z_]\w{0,199}$/;

export async function createWebhook(
  db: Db,
  rules: ReceiverRules,
  request: CreateWebhookRequest,
  { team, mintedId = mintId() }: ApiCaller,
): Promise<Webhook> {
  const { url, urlEnv, secretEnv, model } = request;
  if (model !== undefined) checkName("model", model);
  refuse(problemsOf(request));
  try {
    receiverOf(rules, team, request);
  } catch (error) {
    refuse([{ message: messageOf(error) }]);
  }
  const id = `wh-${mintedId}`;
  const events = WEBHOOK_EVENTS.filter((event) => request.events.length === 0 || request.events.includes(event));
  await db
    .insertInto("webhooks")
    .values({ id, team, model, events: json(events), receiver: json({ url, urlEnv, secretEnv }) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return toWebhook(await findWebhook(db, team, id));
}

/** No problem quotes the input, because the input may be a secret that was sent by mistake. */
function problemsOf(request: CreateWebhookRequest): Problem[] {
  const problems: Problem[] = [];
  const fault = (field: string, message: string): unknown => problems.push({ field, message });
  const url = httpUrlOf(request.url ?? "");
  if ((request.url === undefined) === (request.urlEnv === undefined)) fault("url", "give either it or urlEnv");
  else if (request.url !== undefined && !url) fault("url", "must be an http or https URL");
  else if (url && (url.username || url.password || url.search || url.hash)) {
    fault("url", "is stored, so may hold no user, password, query or fragment. Put it in a variable, and give urlEnv");
  }
  for (const field of ["urlEnv", "secretEnv"] as const) {
    const name = request[field];
    if (name !== undefined && !VARIABLE_NAME.test(name)) fault(field, "must be the name of a variable, not its value");
  }
  if (request.events.some((given) => !WEBHOOK_EVENTS.some((event) => event === given))) {
    fault("events", `may hold only ${WEBHOOK_EVENTS.join(" and ")}`);
  }
  return problems;
}

export async function findWebhook(db: Db, team: string, id: string): Promise<WebhookRow> {
  const row = await db
    .selectFrom("webhooks")
    .selectAll()
    .where((webhook) => webhook.and({ team, id }))
    .executeTakeFirst();
  if (!row) throw notFound("webhook", id);
  return row;
}

export async function listWebhooks(db: Db, team: string, request: ListWebhooksRequest): Promise<ListWebhooksResponse> {
  const query = db.selectFrom("webhooks").selectAll().where("team", "=", team).where("deleteTime", "is", null);
  const { rows, nextPageToken } = await readPage(query, request, "desc");
  return { webhooks: rows.map(toWebhook), nextPageToken };
}

/** The row stays, so that its log can still be read. */
export function deleteWebhook(store: ApiStore, team: string, id: string): Promise<Webhook> {
  return store.transaction(async (db) => {
    const row = await db
      .updateTable("webhooks")
      .set((webhook) => ({ deleteTime: webhook.fn.coalesce("deleteTime", NOW) }))
      .where((webhook) => webhook.and({ team, id }))
      .returningAll()
      .executeTakeFirst();
    if (!row) throw notFound("webhook", id);
    await db
      .updateTable("deliveries")
      .set({ state: "cancelled" })
      .where((delivery) => delivery.and({ webhook: id, state: "pending" }))
      .execute();
    return toWebhook(row);
  });
}

function toWebhook({ id, receiver, events, model, createTime, deleteTime }: WebhookRow): Webhook {
  return {
    id,
    ...receiver,
    events,
    model: model ?? undefined,
    createTime: createTime.toISOString(),
    deleteTime: deleteTime?.toISOString(),
  };
}

function refuse(problems: Problem[]): void {
  refuseProblems("WEBHOOK_INVALID", "the webhook", problems);
}
