// A webhook's URL and signing secret. Neither leaves this process's memory.

import { createHmac } from "node:crypto";
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { unescape as percentDecoded } from "node:querystring";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { VERSION } from "../../../platform/base/version.ts";
import { untilAborted, withAnySignal } from "../../../platform/base/waiting.ts";
import type { RequireHost } from "../../../platform/config/host-rule.ts";
import type { ReadSecret } from "../../../platform/config/secrets.ts";
import { HttpAgents } from "../../../platform/http/agents.ts";
import { retryAfterSeconds } from "../../../platform/http/retry-after.ts";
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
  /** Two or more during a rotation. */
  keys: Buffer[];
}

/** The receiver wants no more messages. */
export const GONE = 410;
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
  const keys = readSecret(team, secretEnv, [url])
    .split(/[ ,]+/)
    .map((secret) => Buffer.from(SECRET.exec(secret)?.[1] ?? "", "base64"));
  if (keys.some(({ length }) => length < LEAST_KEY_BYTES || length > MOST_KEY_BYTES)) {
    const form = `whsec_ and ${LEAST_KEY_BYTES} to ${MOST_KEY_BYTES} bytes in base64`;
    throw unusable(`${secretEnv} must hold ${form}; try \`echo whsec_$(openssl rand -base64 32)\``);
  }
  if (!url.username && !url.password) return { url, keys };
  const credentials = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
  [url.username, url.password] = ["", ""];
  return { url, keys, authorization: `Basic ${credentials}` };
}

/** Makes one attempt, and says how it went. It follows no redirect, and reads no body: a receiver may echo anything. */
export async function post(
  { url, authorization, keys }: Receiver,
  { id, body }: { id: string; body: string },
  deadlineMs: number,
  aborted: AbortSignal,
): Promise<Pick<WebhookAttempt, "status" | "failure" | "retryAfterSeconds">> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    ...(authorization && { authorization }),
    "content-type": "application/json",
    "user-agent": `framegauge/${VERSION}`,
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": keys
      .map((key) => `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`)
      .join(" "),
  };
  const deadline = AbortSignal.timeout(deadlineMs);
  const agents = new HttpAgents({});
  const send = async (signal: AbortSignal): Promise<IncomingMessage> => {
    const protocol = url.protocol === "https:" ? https : http;
    const request = protocol.request(url, { method: "POST", headers, agent: agents.for(url), signal });
    const [response] = await once(request.on("error", () => undefined).end(body), "response");
    return response;
  };
  try {
    const response = await withAnySignal([deadline, aborted], (signal) => untilAborted(send(signal), signal));
    const { statusCode: status = 0, headers: answered } = response.on("error", () => undefined);
    if (status < 300) return { status };
    const note =
      status < 400 ? ", and redirects are not followed" : status === GONE ? ", so the webhook is removed" : "";
    return { status, failure: `HTTP ${status}${note}`, retryAfterSeconds: retryAfterSeconds(answered) };
  } catch (error) {
    aborted.throwIfAborted();
    if (deadline.aborted) return { failure: `no answer in ${deadlineMs / 1000} s` };
    // Reports only the error code, because the message may quote the URL.
    const { code, name } = error as NodeJS.ErrnoException;
    return { failure: `no answer: ${code ?? name}` };
  } finally {
    agents.destroy();
  }
}

function unusable(message: string): FramegaugeError {
  return new FramegaugeError("invalid", "SECRET_UNUSABLE", message);
}
