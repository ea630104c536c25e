import { Readable } from "node:stream";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { problemDocument } from "../../../platform/http/server.ts";
import type { Log } from "../../../platform/observability/log.ts";
import type { AnyMethod } from "../../../platform/rpc/contract.ts";
import { publicError } from "../../../platform/rpc/errors.ts";
import { type Operation, operations } from "../../../protos/routes.ts";
import type { FileChunk } from "../../../protos/types.ts";
import type { Access } from "../auth/access.ts";
import type { ApiCaller } from "../auth/caller.ts";
import type { Handlers } from "./handlers.ts";
import { openApiDocument } from "./openapi.ts";

/** A report page holds users' text, so these headers forbid scripts, loading resources and embedding in a frame. */
const FILE_HEADERS = {
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};
const EVENT_HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };

export function offerRest(app: FastifyInstance, handlers: Handlers, access: Access, log: Log): void {
  acceptEmptyJson(app);
  app.decorateRequest("caller");
  app.get("/openapi.json", async () => openApiDocument());
  const route = (scope: FastifyInstance, operation: Operation): void => {
    const handler = handlers[operation.method] as AnyMethod<ApiCaller>;
    scope.route({
      method: operation.verb,
      url: operation.path.replace(/\{(\w+)\}/g, ":$1"),
      // Runs before the body is read, so that an unauthenticated caller cannot make the server parse anything.
      async onRequest(request, reply) {
        const { headers } = request;
        const listening = new AbortController();
        reply.raw.once("close", () => listening.abort());
        request.setDecorator<ApiCaller>("caller", {
          ...(await access.admit(operation.method, {
            authorization: headers.authorization,
            address: request.ip,
            site: headers,
          })),
          signal: listening.signal,
          idempotencyKey: headers["idempotency-key"]?.toString(),
        });
      },
      async handler(request, reply) {
        const given = operation.takes === "file" ? chunksOf(request) : requestOf(operation, request);
        const result = handler(given, request.getDecorator<ApiCaller>("caller"));
        if (operation.returns === "json") return reply.status(operation.creates ? 201 : 200).send(await result);
        if (operation.returns === "file") return sendFile(reply, result as AsyncIterable<FileChunk>);
        return sendEvents(reply, result as AsyncIterable<unknown>, log);
      },
    });
  };
  for (const operation of operations()) {
    if (operation.takes === "json") route(app, operation);
    else app.register(async (scope) => route(leavingBodies(scope), operation));
  }
}

/** A file's bytes stay in the socket until the handler reads them, whatever type the client gives them. */
function leavingBodies(scope: FastifyInstance): FastifyInstance {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser("*", (_request, _body, done) => done(null));
  return scope;
}

async function* chunksOf({ params, headers, raw }: FastifyRequest): AsyncIterable<unknown> {
  const length = String(headers["upload-length"] ?? headers["content-length"]);
  const bytes = /^\d{1,15}$/.test(length) ? Number(length) : undefined;
  try {
    // Even an empty file has a first chunk, to carry the path's fields.
    yield { ...(params as object), bytes, data: new Uint8Array() };
    for await (const data of raw.iterator({ destroyOnReturn: false })) yield { data };
  } finally {
    // Some clients do not read an error response until they have sent everything.
    raw.resume();
  }
}

/** Many clients label even an empty POST as JSON. */
function acceptEmptyJson(app: FastifyInstance): void {
  const parse = app.getDefaultJsonParser("error", "error");
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("application/json", { parseAs: "string" }, (request, body, done) =>
    body === "" ? done(null, {}) : parse(request, body as string, done),
  );
}

/** The request's message, from its path and its query or body. */
function requestOf(operation: Operation, { params, query, body = {} }: FastifyRequest): unknown {
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw new FramegaugeError("invalid", "REQUEST_INVALID", "The body must be a JSON object.");
  }
  const fromQuery = Object.entries(query as Record<string, unknown>).map(([name, text]) => {
    const type = operation.request.fields[name]?.type;
    if (type === "bool" && (text === "true" || text === "false")) return [name, text === "true"];
    const isNumber = (type === "int32" || type === "double") && /^-?\d+(\.\d+)?$/.test(String(text));
    return [name, isNumber ? Number(text) : text];
  });
  return { ...Object.fromEntries(fromQuery), ...body, ...(params as object) };
}

/** Waits for a stream's first value, so that a refusal can still become the response's status. */
async function started<T>(values: AsyncIterable<T>): Promise<{ first: T | undefined; all: AsyncIterable<T> }> {
  const iterator = values[Symbol.asyncIterator]();
  const first = await iterator.next();
  async function* all(): AsyncIterable<T> {
    if (first.done) return;
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { first: first.value, all: all() };
}

async function sendFile(reply: FastifyReply, chunks: AsyncIterable<FileChunk>): Promise<FastifyReply> {
  const { first, all } = await started(chunks);
  const bytes = Readable.from(all).map(({ data }: FileChunk) => data);
  return reply.headers({ ...FILE_HEADERS, "content-type": first?.contentType }).send(bytes);
}

async function sendEvents(reply: FastifyReply, messages: AsyncIterable<unknown>, log: Log): Promise<FastifyReply> {
  const { all } = await started(messages);
  async function* lines(): AsyncIterable<string> {
    try {
      for await (const message of all) yield `data: ${JSON.stringify(message)}\n\n`;
    } catch (error) {
      yield `event: problem\ndata: ${JSON.stringify(problemDocument(publicError(error, log)))}\n\n`;
    }
  }
  return reply.headers(EVENT_HEADERS).send(Readable.from(lines()));
}
