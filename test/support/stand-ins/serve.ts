import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { resolveServing } from "../../../core/evaluation/serving/serving.ts";
import { connectServer } from "../../../services/inference-gateway/servers/connect.ts";
import { HttpClient } from "../../../services/inference-gateway/servers/http-client.ts";
import { environmentSecrets } from "../../../services/inference-gateway/servers/secrets.ts";

export const KEY = "stand-in-key";

/**
 * Serves a stand-in on loopback until the test ends. Its `routes` go by "METHOD /path", and each is `{ status,
 * headers, body }` or a function from the request to that. Setting `next` overrides the answer to one POST.
 */
export async function serve(standIn) {
  const server = { ...standIn, requests: [], next: undefined, url: "" };
  const http = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const route = `${incoming.method} ${incoming.url.split("?")[0]}`;
    const request = { route, url: incoming.url, headers: incoming.headers, body: raw && JSON.parse(raw) };
    server.requests.push(request);
    let answer = server.routes[route] ?? { status: 404, body: { detail: "Not Found" } };
    if (raw && server.next) [answer, server.next] = [server.next, undefined];
    const { status = 200, headers, body = "" } = typeof answer === "function" ? await answer(request) : answer;
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    http.closeAllConnections();
    http.close();
  });
  server.url = `http://127.0.0.1:${http.address().port}${standIn.base ?? "/v1"}`;
  return server;
}

/** A stand-in, and the gateway's connection to it, which has identified it once. */
export async function connected(standIn, serving = {}) {
  const server = await serve(standIn);
  const http = new HttpClient();
  onTestFinished(() => http.close());
  const resolved = resolveServing({ endpoints: [server.url], profile: standIn.profile, ...serving }, standIn.model);
  const credentials = environmentSecrets({ FRAMEGAUGE_MODEL_API_KEY: KEY }, () => false)("default", resolved);
  const connection = connectServer(http, server.url, resolved, credentials);
  const signal = new AbortController().signal;
  const identify = () => connection.identify(signal);
  const send = (request) => connection.ask(request, signal);
  return {
    server,
    identify,
    send,
    ...(await identify()),
    ask(parts = ["Which?"], settings = {}, more = {}) {
      const messages = [
        { role: "system", parts: ["Be brief."] },
        { role: "user", parts },
      ];
      return send({ messages, generation: { ...GENERATION, ...settings }, ...more });
    },
    last: () => server.requests.at(-1),
  };
}

export const GENERATION = { maxTokens: 9, temperature: 0, delivery: "images" };

/** Frames that only a stand-in would take: the base64 of "a0", "a1" and so on. */
export function clip(name, frames) {
  return Array.from({ length: frames }, (_, index) => Buffer.from(btoa(`${name}${index}`)));
}
