// A webhook's URL and signing secret. Neither leaves this process's memory.

import { createHmac } from "node:crypto";
import { unescape as percentDecoded } from "node:querystring";
import { Agent, ProxyAgent, request } from "undici";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { proxyFor } from "../../../core/base/network/proxy.ts";
import { VERSION } from "../../../platform/base/version.ts";
import { untilAborted, withAnySignal } from "../../../platform/base/waiting.ts";
import type { RequireHost } from "../../../platform/config/host-rule.ts";
import type { ReadSecret } from "../../../platform/config/secrets.ts";
import type { CreateWebhookRequest, WebhookAttempt } from "../../../protos/types.ts";

type References = Pick<CreateWebhookRequest, "url" | "urlEnv" | "secretEnv">;

/** What the operator lets each team's webhooks name. */
export interface ReceiverRules {
  readSecret: ReadSecret;
  requireHost: RequireHost;
}

export interface Receiver {
  /** Without its user and password. */
  url: URL;
  authorization?: string;
  key: Buffer;
}

const SECRET = /^(?:whsec_)?((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)$/;
const [LEAST_KEY_BYTES, MOST_KEY_BYTES] = [24, 64];

export function httpUrlOf(text: string): URL | undefined {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

export function receiverOf({ readSecret, requireHost }: ReceiverRules, team: string, references: References): Receiver {
  const { urlEnv, secretEnv } = references;
  const url = httpUrlOf(references.url ?? readSecret(team, urlEnv as string, []));
  if (!url) throw unusable(`${urlEnv} must hold an http or https URL`);
  requireHost(team, url, urlEnv);
  // The variable may also be restricted to certain hosts, and the host is only known now.
  if (urlEnv) readSecret(team, urlEnv, [url]);
  const key = Buffer.from(SECRET.exec(readSecret(team, secretEnv, [url]))?.[1] ?? "", "base64");
  if (key.length < LEAST_KEY_BYTES || key.length > MOST_KEY_BYTES) {
    const form = `whsec_ and ${LEAST_KEY_BYTES} to ${MOST_KEY_BYTES} bytes in base64`;
    throw unusable(`${secretEnv} must hold ${form}; try \`echo whsec_$(openssl rand -base64 32)\``);
  }
  if (!url.username && !url.password) return { url, key };
  const credentials = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
  [url.username, url.password] = ["", ""];
  return { url, key, authorization: `Basic ${credentials}` };
}

/** Makes one attempt, and says how it went. It follows no redirect, and reads no body: a receiver may echo anything. */
export async function post(
  { url, authorization, key }: Receiver,
  { id, body }: { id: string; body: string },
  deadlineMs: number,
  aborted: AbortSignal,
): Promise<Pick<WebhookAttempt, "status" | "failure">> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    authorization,
    "content-type": "application/json",
    "user-agent": `framegauge/${VERSION}`,
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`,
  };
  const deadline = AbortSignal.timeout(deadlineMs);
  // Uses its own agent, since an abort signal alone does not end a connection that is still being made.
  const proxy = proxyFor(url);
  const dispatcher = proxy ? new ProxyAgent({ uri: proxy, proxyTunnel: false }) : new Agent();
  try {
    const { statusCode: status, body: unread } = await withAnySignal([deadline, aborted], (signal) =>
      untilAborted(request(url, { method: "POST", headers, body, dispatcher }), signal),
    );
    unread.on("error", () => undefined);
    if (status < 300) return { status };
    return { status, failure: `HTTP ${status}${status < 400 ? ", and redirects are not followed" : ""}` };
  } catch (error) {
    aborted.throwIfAborted();
    if (deadline.aborted) return { failure: `no answer in ${deadlineMs / 1000} s` };
    // Reports only the error code, because the message may quote the URL.
    const { code, name } = error as NodeJS.ErrnoException;
    return { failure: `no answer: ${code ?? name}` };
  } finally {
    await dispatcher.destroy();
  }
}

function unusable(message: string): FramegaugeError {
  return new FramegaugeError("invalid", "SECRET_UNUSABLE", message);
}
