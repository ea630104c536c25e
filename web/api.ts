// The public API, as the pages call it.

import type { CallOptions, Input } from "../client/methods.ts";
import { type HttpRequest, type HttpResponse, Transport } from "../client/transport.ts";
import type { FramegaugeError } from "../core/base/errors.ts";
import { errorOfResponse } from "../core/base/errors.ts";
import { pagesOf } from "../core/base/pages.ts";
import { retryRateLimits } from "../core/base/retry.ts";
import type { ApiMethod } from "../protos/routes.ts";
import type { FileChunk, FramegaugeService } from "../protos/types.ts";

export type RequestOf<Method extends ApiMethod> = Input<FramegaugeService[Method]["request"]>;
export type ResponseOf<Method extends ApiMethod> = FramegaugeService[Method]["response"];
type Paged = { [Method in ApiMethod]: "nextPageToken" extends keyof ResponseOf<Method> ? Method : never }[ApiMethod];

const LARGEST_PAGE = 1000;

let session: Parameters<typeof connect>[0] = {};
let transport = connect(session);

/** Every later call carries this key. */
export function openSession(changes: typeof session): void {
  session = { ...session, ...changes };
  transport = connect(session);
}

function connect({ key, onRefused }: { key?: string; onRefused?(error: FramegaugeError): void }): Transport {
  const onRefusal = (error: FramegaugeError): unknown => error.code === "unauthenticated" && onRefused?.(error);
  return new Transport({ server: location.host, key, send, onRefusal });
}

async function send({ path, body, ...options }: HttpRequest): Promise<HttpResponse> {
  // Relative, so that the pages work under whatever prefix a proxy gives them.
  const response = await fetch(`.${path}`, { ...options, body: body as string | undefined }).catch(() => {
    throw new Error("check that `framegauge serve` is running.");
  });
  // Safari cannot iterate over a stream.
  async function* chunks(reader = response.body?.getReader()): AsyncIterable<Uint8Array> {
    for (let read = await reader?.read(); read?.value; read = await reader?.read()) yield read.value;
  }
  return { status: response.status, contentType: response.headers.get("content-type") ?? "", body: chunks() };
}

export function call<Method extends ApiMethod>(
  method: Method,
  request: RequestOf<Method>,
  options: CallOptions = {},
): Promise<ResponseOf<Method>> {
  return transport.json(method, request as object, options) as Promise<ResponseOf<Method>>;
}

export async function fetchFile<Method extends ApiMethod>(
  method: Method,
  request: RequestOf<Method>,
  options: CallOptions = {},
): Promise<Blob> {
  const chunks: FileChunk[] = [];
  for await (const chunk of transport.file(method, request as object, options)) chunks.push(chunk);
  return new Blob(
    chunks.map(({ data }) => data as BlobPart),
    { type: chunks[0]?.contentType },
  );
}

/** Only XMLHttpRequest tells how much has been sent. */
export function upload(file: Blob, sha256: string, onProgress: (bytes: number) => void): Promise<void> {
  const sendOnce = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", `./v1/uploads/${sha256}`);
      if (session.key) request.setRequestHeader("authorization", `Bearer ${session.key}`);
      request.upload.onprogress = ({ loaded }) => onProgress(loaded);
      request.onload = () =>
        request.status < 300 ? resolve() : reject(errorOfResponse(location.host, request.status, request.responseText));
      request.onerror = () => reject(new Error("The upload broke off. Send it again: what has arrived is kept."));
      request.send(file);
    });
  return retryRateLimits(sendOnce, {});
}

export function pages<Method extends Paged>(
  method: Method,
  request: RequestOf<Method>,
  options: CallOptions,
): AsyncIterable<ResponseOf<Method>> {
  const read = (pageToken?: string) =>
    transport.json(method, { pageSize: LARGEST_PAGE, ...request, pageToken }, options);
  return pagesOf(read as (pageToken?: string) => Promise<ResponseOf<Method> & { nextPageToken?: string }>);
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

export function watch<Method extends ApiMethod>(
  method: Method,
  request: RequestOf<Method>,
  options: CallOptions,
): AsyncIterable<ResponseOf<Method>> {
  return transport.events(method, request as object, options) as AsyncIterable<ResponseOf<Method>>;
}

/** `crypto.randomUUID` is absent on a page that came over plain HTTP. */
export function newIdempotencyKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export function unlessAbsent(error: { code?: string }): undefined {
  if (error.code !== "not-found") throw error;
}
