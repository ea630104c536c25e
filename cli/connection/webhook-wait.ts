import type { Api } from "../../client/methods.ts";
import { allPages } from "../../core/base/pages.ts";
import { poll } from "../../platform/base/poll.ts";
import type { WebhookDelivery } from "../../protos/types.ts";
import { say } from "../terminal/messages.ts";

const LONGEST_WAIT_MS = 20_000;
const POLL_MS = 100;

/** Keeps a command's own platform running until it has tried each message once, or the wait is over. */
export async function awaitWebhooks(api: Api): Promise<void> {
  const deadline = performance.now() + LONGEST_WAIT_MS;
  const webhooks = (await allPages((pageToken) => api.listWebhooks({ pageToken }))).flatMap((page) => page.webhooks);
  for (const { id } of webhooks) {
    let pending: WebhookDelivery[] = [];
    for await (const _ of poll(POLL_MS)) {
      pending = (await api.listWebhookDeliveries({ id, state: "pending" })).deliveries;
      if (pending.every(({ attempts }) => attempts.length > 0) || performance.now() > deadline) break;
    }
    if (pending.length > 0)
      say(`Warning: a webhook has unsent messages. See \`framegauge webhooks deliveries ${id}\`.`);
  }
}
