// The REST API's requests and responses, for Node and for a browser. Each supplies its own send function.
import { createParser } from "eventsource-parser";
import { errorOfResponse, FramegaugeError, messageOf } from "../core/base/errors.ts";
import { type RateLimitOptions, retryRateLimits } from "../core/base/retry.ts";
import { type ApiMethod, hasBody, ROUTES } from "../protos/routes.ts";
import type { FileChunk } from "../protos/types.ts";
import type { CallOptions } from "./methods.ts";

export interface HttpRequest {
  method: string;
  /** Starts with /v1, and includes the query string. */
  path: string;
  headers: Record<string, string>;
  body?: string | AsyncIterable<Uint8Array>;
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  contentType: string;
  body: AsyncIterable<Uint8Array>;
}

export interface TransportOptions extends Pick<RateLimitOptions, "onWait"> {
  /** Used in error messages. */
  server: string;
  key?: string;
  send(request: HttpRequest): Promise<HttpResponse>;
  onRefusal?(error: FramegaugeError): void;
}

export interface Call extends CallOptions {
  /** The body of an upload, and its length if that is known. */
  bytes?: AsyncIterable<Uint8Array>;
  length?: number;
}

export class Transport {
  readonly #options: TransportOptions;

  constructor(options: TransportOptions) {
    this.#options = options;
  }

  async json(method: ApiMethod, message: object, call: Call): Promise<unknown> {
    try {
      return JSON.parse(await textOf((await this.#request(method, message, call)).body));
    } catch (error) {
      throw this.#failure(error, call);
    }
  }

  async *file(method: ApiMethod, message: object, call: Call): AsyncIterable<FileChunk> {
    try {
      const { contentType, body } = await this.#request(method, message, call);
      for await (const data of body) yield { contentType, data };
    } catch (error) {
      throw this.#failure(error, call);
    }
  }

  /** Server-sent events. An EventSource could not send a key. */
  async *events(method: ApiMethod, message: object, call: Call): AsyncIterable<unknown> {
    const received: { event?: string; data: string }[] = [];
    const parser = createParser({ onEvent: (event) => received.push(event) });
    const decoder = new TextDecoder();
    for await (const chunk of this.file(method, message, call)) {
      parser.feed(decoder.decode(chunk.data, { stream: true }));
      for (const { event, data } of received.splice(0)) {
        if (event === "problem") throw errorOfResponse(this.#options.server, JSON.parse(data).status, data);
        yield JSON.parse(data);
      }
    }
  }

  /** A stream of bytes can be sent only once, so the caller must do any retry. */
  #request(method: ApiMethod, message: object, call: Call): Promise<HttpResponse> {
    const { server, key, send, onWait, onRefusal } = this.#options;
    async function sendOnce(): Promise<HttpResponse> {
      const response = await send(requestOf(method, message, call, key));
      if (response.status < 300) return response;
      const error = errorOfResponse(server, response.status, await textOf(response.body));
      onRefusal?.(error);
      throw error;
    }
    return call.bytes ? sendOnce() : retryRateLimits(sendOnce, { signal: call.signal, onWait });
  }

  #failure(error: unknown, { signal }: Call): unknown {
    if (error instanceof FramegaugeError || signal?.aborted) return error;
    const message = `Cannot reach ${this.#options.server}: ${messageOf(error)}`;
    return new FramegaugeError("unavailable", "SERVER_UNREACHABLE", message);
  }
}

function requestOf(method: ApiMethod, message: object, call: Call, key: string | undefined): HttpRequest {
  const { signal, idempotencyKey, bytes, length } = call;
  const route = ROUTES[method];
  const fields = new Map(Object.entries(message).filter(([, value]) => value !== undefined));
  const path = route.path.replace(/\{(\w+)\}/g, (_, name) => {
    const value = fields.get(name);
    fields.delete(name);
    return encodeURIComponent(value);
  });
  const headers = {
    "content-type": bytes ? "application/octet-stream" : "application/json",
    ...(key && { authorization: `Bearer ${key}` }),
    ...(idempotencyKey && { "idempotency-key": idempotencyKey }),
    ...(length !== undefined && { "upload-length": String(length) }),
  };
  const request = { method: route.verb, path, headers, signal };
  if (hasBody(route)) return { ...request, body: bytes ?? JSON.stringify(Object.fromEntries(fields)) };
  const query = [...fields].flatMap(([name, value]) => [value].flat().map((one) => [name, String(one)]));
  return query.length > 0 ? { ...request, path: `${path}?${new URLSearchParams(query)}` } : request;
}

async function textOf(body: AsyncIterable<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const data of body) text += decoder.decode(data, { stream: true });
  return text + decoder.decode();
}
