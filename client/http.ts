// node:http, which starts sooner than fetch and waits for a response for as long as a large dataset's check takes.
import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream/promises";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { proxyFor } from "../core/base/network/proxy.ts";
import type { HttpRequest, HttpResponse } from "./transport.ts";

/** A watch repeats itself every 15 s, so this much silence means that the connection is dead. */
const SILENCE_MS = 60_000;
/** An idle connection is closed before a server or a proxy would close it. */
const AGENT_OPTIONS = { keepAlive: true, timeout: 4000 };

export function httpSender(server: string): {
  send(request: HttpRequest): Promise<HttpResponse>;
  close(): Promise<void>;
} {
  const origin = new URL(server);
  const proxy = proxyFor(origin);
  const [protocol, ProxyAgent] = origin.protocol === "https:" ? [https, HttpsProxyAgent] : [http, HttpProxyAgent];
  const agent = proxy ? new ProxyAgent(proxy, AGENT_OPTIONS) : new protocol.Agent(AGENT_OPTIONS);
  let isClosed = false;

  const send = ({ path, body, ...options }: HttpRequest): Promise<HttpResponse> =>
    new Promise((resolve, reject) => {
      if (isClosed) throw new Error("the client is closed");
      const request = protocol.request(server.replace(/\/+$/, "") + path, { ...options, agent });
      request.on("error", (error) => reject(options.signal?.aborted ? options.signal.reason : error));
      request.on("response", (response) => {
        // With bytes still unread, it is the reader that is slow.
        request.setTimeout(
          SILENCE_MS,
          () => response.readableLength === 0 && response.destroy(new Error("it fell silent")),
        );
        resolve({
          status: response.statusCode ?? 0,
          contentType: String(response.headers["content-type"]),
          body: response,
        });
      });
      if (typeof body === "object") pipeline(body, request).catch(reject);
      else request.end(body);
    });

  async function close(): Promise<void> {
    isClosed = true;
    agent.destroy();
  }
  return { send, close };
}
