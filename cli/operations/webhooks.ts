import { Command } from "commander";
import type { Api } from "../../client/methods.ts";
import { allPages } from "../../core/base/pages.ts";
import type { CreateWebhookRequest, Webhook, WebhookDelivery } from "../../protos/types.ts";
import { printable } from "../../views/terminal/text.ts";
import { addPlaceFlags, type PlaceOptions } from "../flags/flags.ts";
import { collect } from "../flags/option-parsers.ts";
import { printJson, say } from "../terminal/messages.ts";
import { printTable } from "../terminal/print-table.ts";

type Options = PlaceOptions & { json?: boolean };

export function webhooksCommand(): Command {
  const webhooks = new Command("webhooks").description("post to a URL when an evaluation ends or a verdict is decided");
  webhooks
    .command("create")
    .description("create a webhook, and print its id")
    .option("--url <url>", "where to post; it may hold no credentials")
    .option("--url-env <variable>", "the server's variable that holds the URL, in place of --url")
    .requiredOption("--secret-env <variable>", "the server's variable that holds the signing secret")
    .option("--model <name>", "for this model only")
    .option("--event <name>", "evaluation.ended or verdict.decided (default: both)", collect)
    .action(create);
  webhooks.command("list").description("list webhooks, newest first").action(list);
  webhooks.command("delete").description("delete a webhook; its log stays").argument("<id>").action(remove);
  webhooks
    .command("deliveries")
    .description("show a webhook's latest 100 deliveries, with each attempt")
    .argument("<id>")
    .action(showDeliveries);
  for (const command of webhooks.commands) addPlaceFlags(command.option("--json", "print the result as JSON"));
  return webhooks;
}

async function ask<T>(place: PlaceOptions, question: (api: Api) => Promise<T>): Promise<T> {
  const { withConnection } = await import("../connection/connection.ts");
  return withConnection(place, ({ api }) => question(api));
}

async function create(options: Options & Omit<CreateWebhookRequest, "events"> & { event?: string[] }): Promise<void> {
  const { url, urlEnv, secretEnv, model, event: events } = options;
  const webhook = await ask(options, (api) => api.createWebhook({ url, urlEnv, secretEnv, model, events }));
  if (options.json) printJson(webhook);
  else printLines([webhook.id]);
}

async function list(options: Options): Promise<void> {
  const pages = await ask(options, (api) => allPages((pageToken) => api.listWebhooks({ pageToken })));
  const webhooks = pages.flatMap((page) => page.webhooks);
  if (options.json) printJson({ webhooks });
  else if (webhooks.length === 0) say("There is no webhook yet. `framegauge webhooks create` makes one.");
  else printTable({ columns: [], rows: webhooks.map(describeWebhook), textColumns: Infinity });
}

async function remove(id: string, options: Options): Promise<void> {
  const webhook = await ask(options, (api) => api.deleteWebhook({ id }));
  if (options.json) printJson(webhook);
  else say(`Deleted ${id}.`);
}

async function showDeliveries(id: string, options: Options): Promise<void> {
  const { deliveries } = await ask(options, (api) => api.listWebhookDeliveries({ id }));
  if (options.json) printJson({ deliveries });
  else if (deliveries.length === 0) say(`${id} has had nothing to send yet.`);
  else printLines(deliveries.flatMap(describeDelivery));
}

function describeWebhook({ id, url, urlEnv, events, model }: Webhook): string[] {
  return [id, url ?? `$${urlEnv}`, events.join(), model ?? "(all models)"];
}

function describeDelivery(delivery: WebhookDelivery): string[] {
  const { id, state, event, model, checkpoint, revision, attempts, nextAttemptTime } = delivery;
  return [
    `${id}  ${state.padEnd(9)}  ${event.padEnd(16)}  ${model} @ ${checkpoint}, revision ${revision}`,
    ...attempts.map(({ time, status, failure }) => `  ${time}  ${failure ?? `HTTP ${status}`}`),
    ...(nextAttemptTime ? [`  ${nextAttemptTime}  the next attempt is due`] : []),
  ];
}

function printLines(lines: string[]): void {
  for (const line of lines) process.stdout.write(`${printable(line)}\n`);
}
