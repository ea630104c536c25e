// The public API, as the pages call it.
import { createParser } from "eventsource-parser";
import type { CallOptions, Input } from "../client/methods.ts";
import { errorOfResponse, FramegaugeError } from "../core/base/errors.ts";
import { patiently } from "../core/base/retry.ts";
import { type ApiMethod, ROUTES } from "../protos/routes.ts";
import type { FramegaugeService } from "../protos/types.ts";

export type RequestOf<Method extends ApiMethod> = Input<FramegaugeService[Method]["request"]>;
export type ResponseOf<Method extends ApiMethod> = FramegaugeService[Method]["response"];
type Paged = { [Method in ApiMethod]: "nextPageToken" extends keyof ResponseOf<Method> ? Method : never }[ApiMethod];

const LARGEST_PAGE = 1000;

let session: { key?: string; onRefused?(error: FramegaugeError): void } = {};

/** Every later call carries this key. */
export function openSession(opened: typeof session): void {
  session = opened;
}

function send(method: ApiMethod, request: object, options: CallOptions): Promise<Response> {
  return patiently(() => sendOnce(method, request, options), options);
}

async function sendOnce(
  method: ApiMethod,
  request: object,
  { signal, idempotencyKey }: CallOptions,
): Promise<Response> {
  const { verb, path } = ROUTES[method];
  const fields = new Map(Object.entries(request).filter(([, value]) => value !== undefined));
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => {
    const value = fields.get(name);
    fields.delete(name);
    return encodeURIComponent(value);
  });
  const { key, onRefused } = session;
  // Relative, so that the pages work under whatever prefix a proxy gives them.
  const url = `.${filled}${verb === "GET" && fields.size > 0 ? `?${new URLSearchParams([...fields])}` : ""}`;
  const response = await fetch(url, {
    method: verb,
    signal,
    body: verb === "GET" ? undefined : JSON.stringify(Object.fromEntries(fields)),
    headers: {
      "content-type": "application/json",
      ...(key && { authorization: `Bearer ${key}` }),
      ...(idempotencyKey && { "idempotency-key": idempotencyKey }),
    },
  }).catch(() => {
    throw unreachable();
  });
  if (response.ok) return response;
  const error = errorOfResponse(location.host, response.status, await response.text());
  if (error.code === "unauthenticated") onRefused?.(error);
  throw error;
}

function unreachable(): FramegaugeError {
  const message = `Cannot reach ${location.host}. Check that \`framegauge serve\` is running.`;
  return new FramegaugeError("unavailable", "SERVER_UNREACHABLE", message);
}

export async function call<Method extends ApiMethod>(
  method: Method,
  request: RequestOf<Method>,
  options: CallOptions = {},
): Promise<ResponseOf<Method>> {
  return (await send(method, request as object, options)).json();
}

export async function fetchFile<Method extends ApiMethod>(
  method: Method,
  request: RequestOf<Method>,
  options: CallOptions = {},
): Promise<Blob> {
  return (await send(method, request as object, options)).blob();
}

/** Every page of a list. */
export async function* pages<Method extends Paged>(
  method: Method,
  request: RequestOf<Method>,
  options: CallOptions,
): AsyncIterable<ResponseOf<Method>> {
  let pageToken: string | undefined;
  do {
    const page = await (await send(method, { pageSize: LARGEST_PAGE, ...request, pageToken }, options)).json();
    yield page;
    pageToken = page.nextPageToken;
  } while (pageToken);
}

export async function listAll<Method extends Paged, Entry>(
  method: Method,
  request: RequestOf<Method>,
  entriesOf: (page: ResponseOf<Method>) => Entry[],
  options: CallOptions,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const page of pages(method, request, options)) entries.push(...entriesOf(page));
  return entries;
}

/** Server-sent events, by fetch because an EventSource cannot send a key. */
export async function* watch<Method extends ApiMethod>(
  method: Method,
  request: RequestOf<Method>,
  options: CallOptions,
): AsyncIterable<ResponseOf<Method>> {
  const { body } = await send(method, request as object, options);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const received: { event?: string; data: string }[] = [];
  const parser = createParser({ onEvent: (event) => received.push(event) });
  for (;;) {
    const chunk = await reader?.read().catch(() => {
      throw unreachable();
    });
    if (!chunk || chunk.done) return;
    parser.feed(chunk.value);
    for (const { event, data } of received.splice(0)) {
      if (event === "problem") throw errorOfResponse(location.host, JSON.parse(data).status, data);
      yield JSON.parse(data);
    }
  }
}

/** `crypto.randomUUID` is absent on a page that came over plain HTTP. */
export function newIdempotencyKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
