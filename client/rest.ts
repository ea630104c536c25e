import { Readable } from "node:stream";
import { createParser } from "eventsource-parser";
import { Agent, type Dispatcher, ProxyAgent, request } from "undici";
import { errorOfResponse, FramegaugeError, messageOf } from "../core/base/errors.ts";
import { proxyFor } from "../core/base/network/proxy.ts";
import { type Patience, patiently } from "../core/base/retry.ts";
import { hasBody, type Operation, operations } from "../protos/routes.ts";
import type { FileChunk, UploadChunk } from "../protos/types.ts";
import type { Api, CallOptions } from "./methods.ts";

type Fields = Record<string, unknown>;
type Call = CallOptions & { bytes?: Readable; length?: number };

/** A watch repeats itself every 15 s, so this much silence means that the connection is dead. */
const SILENCE_MS = 60_000;

/** The public API over REST. The signal ends every call that has none of its own. */
export function connectApi(
  server: string,
  signal?: AbortSignal,
  key?: string,
  onWait?: Patience["onWait"],
): { api: Api; close(): Promise<void> } {
  // Checking the videos of a large dataset can outlast any deadline for the headers.
  const timeouts = { headersTimeout: 0, bodyTimeout: SILENCE_MS };
  const proxy = proxyFor(new URL(server));
  const dispatcher = proxy ? new ProxyAgent({ ...timeouts, uri: proxy, proxyTunnel: false }) : new Agent(timeouts);

  function unreachable(error: unknown, options: Call): never {
    if (error instanceof FramegaugeError || options.signal?.aborted) throw error;
    throw new FramegaugeError("unavailable", "SERVER_UNREACHABLE", `Cannot reach ${server}: ${messageOf(error)}`);
  }

  /** A stream of bytes can be sent only once, so its caller repeats it. */
  function send(operation: Operation, message: Fields, options: Call): Promise<Dispatcher.ResponseData> {
    const call = (): Promise<Dispatcher.ResponseData> => sendOnce(operation, message, options);
    return options.bytes ? call() : patiently(call, { signal: options.signal, onWait });
  }

  async function sendOnce(operation: Operation, message: Fields, options: Call): Promise<Dispatcher.ResponseData> {
    const { verb, path, pathFields } = operation;
    const url =
      server.replace(/\/+$/, "") + path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(`${message[name]}`));
    const fields = Object.fromEntries(
      Object.entries(message).filter(([name, value]) => value !== undefined && !pathFields.includes(name)),
    );
    const headers = {
      authorization: key && `Bearer ${key}`,
      "content-type": options.bytes ? "application/octet-stream" : "application/json",
      "idempotency-key": options.idempotencyKey,
      "upload-length": options.length?.toString(),
    };
    const payload = hasBody(operation) ? { body: options.bytes ?? JSON.stringify(fields) } : { query: fields };
    const response = await request(url, { method: verb, headers, dispatcher, signal: options.signal, ...payload });
    if (response.statusCode >= 300) throw errorOfResponse(server, response.statusCode, await response.body.text());
    return response;
  }

  async function json(operation: Operation, message: Fields, options: Call): Promise<unknown> {
    return send(operation, message, options)
      .then(({ body }) => body.json())
      .catch((error) => unreachable(error, options));
  }

  /** The first chunk's other fields fill the path. */
  async function upload(operation: Operation, chunks: AsyncIterable<UploadChunk>, options: Call): Promise<unknown> {
    const iterator = chunks[Symbol.asyncIterator]();
    const { value: first } = await iterator.next();
    async function* data(): AsyncIterable<Uint8Array> {
      yield first.data;
      for await (const chunk of { [Symbol.asyncIterator]: () => iterator }) yield chunk.data;
    }
    const bytes = Readable.from(data(), { objectMode: false });
    return json(operation, first, { ...options, bytes, length: first.bytes }).finally(() => bytes.destroy());
  }

  async function* file(operation: Operation, message: Fields, options: Call): AsyncIterable<FileChunk> {
    try {
      const { headers, body } = await send(operation, message, options);
      for await (const data of body) yield { contentType: String(headers["content-type"]), data };
    } catch (error) {
      unreachable(error, options);
    }
  }

  async function* events(operation: Operation, message: Fields, options: Call): AsyncIterable<unknown> {
    const received: { event?: string; data: string }[] = [];
    const parser = createParser({ onEvent: (event) => received.push(event) });
    const decoder = new TextDecoder();
    for await (const chunk of file(operation, message, options)) {
      parser.feed(decoder.decode(chunk.data, { stream: true }));
      for (const { event, data } of received.splice(0)) {
        if (event === "problem") throw errorOfResponse(server, JSON.parse(data).status, data);
        yield JSON.parse(data);
      }
    }
  }

  const methods = operations().map((operation) => [
    operation.method,
    (request: unknown, given?: CallOptions) => {
      const options = { ...given, signal: given?.signal ?? signal };
      if (operation.takes === "file") return upload(operation, request as AsyncIterable<UploadChunk>, options);
      return { json, file, events }[operation.returns](operation, request as Fields, options);
    },
  ]);
  return { api: Object.fromEntries(methods), close: () => dispatcher.destroy() };
}
