import http from "node:http";
import https from "node:https";
import { MAX_REPLY_BYTES } from "../../../core/base/limits.ts";
import { HttpAgents } from "../../../platform/http/agents.ts";

export interface HttpRequest {
  method: "GET" | "POST";
  url: URL;
  headers: Record<string, string>;
  /** Written as they are, without being joined. */
  body?: Buffer[];
  timeoutMs: number;
}

export interface HttpResponse {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
  /** It came over a new connection. */
  reconnected: boolean;
}

export class TimeoutError extends Error {}

/** vLLM closes an idle connection after 5 s. Closing it first avoids writing to a closed connection. */
const AGENT_OPTIONS = { keepAlive: true, timeout: 4000 };

/** Uses node:http, because fetch copies the body and gives up on headers after 300 s. It follows no redirect. */
export class HttpClient {
  readonly #agents = new HttpAgents(AGENT_OPTIONS);

  send({ method, url, headers, body = [], timeoutMs }: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const protocol = url.protocol === "https:" ? https : http;
    const agent = this.#agents.for(url);
    const length = body.reduce((sum, piece) => sum + piece.length, 0);
    const described = length > 0 ? { "content-type": "application/json", "content-length": length } : {};
    let deadline: NodeJS.Timeout | undefined;
    return new Promise<HttpResponse>((resolve, reject) => {
      const request = protocol.request(url, { method, agent, signal, headers: { ...described, ...headers } });
      const giveUp = (error: Error): void => {
        reject(error);
        request.destroy();
      };
      deadline = setTimeout(() => giveUp(new TimeoutError(`no reply within ${timeoutMs / 1000} s`)), timeoutMs);
      request.on("error", reject);
      // Otherwise the proxy's refusal would be mistaken for the server's.
      request.on("proxyConnect", ({ statusCode = 200 }) => {
        if (statusCode !== 200) giveUp(new Error(`the proxy in HTTPS_PROXY answered HTTP ${statusCode}`));
      });
      request.on("response", (response) => {
        // uvicorn drops the connection after a 500 without saying so, and the next request would look like an outage.
        if (response.statusCode === 500) request.shouldKeepAlive = false;
        const chunks: Buffer[] = [];
        let received = 0;
        response.on("data", (chunk: Buffer) => {
          received += chunk.length;
          if (received > MAX_REPLY_BYTES) giveUp(new Error("the reply is over 16 MB"));
          else chunks.push(chunk);
        });
        response.on("error", () => reject(new Error("the connection closed in the middle of the reply")));
        response.on("end", () => {
          resolve({
            status: response.statusCode ?? 0,
            headers: response.headers,
            reconnected: !request.reusedSocket,
            text: Buffer.concat(chunks).toString(),
          });
        });
      });
      request.cork();
      for (const piece of body) request.write(piece);
      request.end();
    }).finally(() => clearTimeout(deadline));
  }

  close(): void {
    this.#agents.destroy();
  }
}
