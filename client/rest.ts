import { Readable } from "node:stream";
import { Agent, ProxyAgent, request } from "undici";
import { proxyFor } from "../core/base/network/proxy.ts";
import type { RateLimitOptions } from "../core/base/retry.ts";
import { type ApiMethod, operations } from "../protos/routes.ts";
import type { UploadChunk } from "../protos/types.ts";
import type { Api, CallOptions } from "./methods.ts";
import { type HttpRequest, type HttpResponse, Transport } from "./transport.ts";

/** A watch repeats itself every 15 s, so this much silence means that the connection is dead. */
const SILENCE_MS = 60_000;

/** The public API over REST. The signal ends every call that has none of its own. */
export function connectApi(
  server: string,
  signal?: AbortSignal,
  key?: string,
  onWait?: RateLimitOptions["onWait"],
): { api: Api; close(): Promise<void> } {
  // Checking the videos of a large dataset can take longer than any fixed header timeout.
  const timeouts = { headersTimeout: 0, bodyTimeout: SILENCE_MS };
  const proxy = proxyFor(new URL(server));
  const dispatcher = proxy ? new ProxyAgent({ ...timeouts, uri: proxy, proxyTunnel: false }) : new Agent(timeouts);

  async function send({ path, body, ...options }: HttpRequest): Promise<HttpResponse> {
    const url = server.replace(/\/+$/, "") + path;
    const response = await request(url, { ...options, dispatcher, body: body as string | Readable | undefined });
    return { status: response.statusCode, contentType: String(response.headers["content-type"]), body: response.body };
  }
  const transport = new Transport({ server, key, send, onWait });

  /** The first chunk's other fields fill the path. */
  async function upload(method: ApiMethod, chunks: AsyncIterable<UploadChunk>, options: CallOptions): Promise<unknown> {
    const iterator = chunks[Symbol.asyncIterator]();
    const { value: first } = await iterator.next();
    async function* data(): AsyncIterable<Uint8Array> {
      yield first.data;
      for await (const chunk of { [Symbol.asyncIterator]: () => iterator }) yield chunk.data;
    }
    const bytes = Readable.from(data(), { objectMode: false });
    return transport.json(method, first, { ...options, bytes, length: first.bytes }).finally(() => bytes.destroy());
  }

  const methods = operations().map(({ method, takes, returns }) => [
    method,
    (message: object, given?: CallOptions) => {
      const options = { ...given, signal: given?.signal ?? signal };
      if (takes === "file") return upload(method, message as AsyncIterable<UploadChunk>, options);
      return transport[returns](method, message, options);
    },
  ]);
  return { api: Object.fromEntries(methods), close: () => dispatcher.destroy() };
}
