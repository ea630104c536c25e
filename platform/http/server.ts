import { STATUS_CODES } from "node:http";
import fastify, { type FastifyError, type FastifyInstance, type FastifyReply } from "fastify";
import { errorCodeOfHttp, FramegaugeError, HTTP_STATUSES, messageOf } from "../../core/base/errors.ts";
import { MAX_BODY_BYTES, MEBIBYTE } from "../../core/base/limits.ts";
import type { Log } from "../observability/log.ts";
import type { Instruments } from "../observability/metrics.ts";
import { publicError } from "../rpc/errors.ts";
import { bears } from "../rpc/internal.ts";
import { refuseOtherSites } from "./other-sites.ts";

/** A name of 200 characters, each of which may take 12 when percent-encoded. */
const PATH_FIELD_LENGTH = 2400;

export interface HttpOptions {
  instruments: Instruments;
  /** Metrics name every team's models, so when this is set they need it. */
  metricsToken?: string;
  tls?: { cert: Buffer; key: Buffer };
  /** Rejects, with the reason, unless this process can do its job. */
  checkReady(): Promise<void>;
  log: Log;
}

/** The HTTP server of any process: health, metrics, and errors as RFC 9457 problems. */
export function createHttpServer({ instruments, metricsToken, tls, checkReady, log }: HttpOptions): FastifyInstance {
  const app = fastify({
    https: tls ? { cert: tls.cert, key: tls.key } : null,
    // No route has a schema, so the compilers need not be loaded.
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
    bodyLimit: MAX_BODY_BYTES,
    routerOptions: { maxParamLength: PATH_FIELD_LENGTH },
    frameworkErrors: (error, _request, reply) => sendProblem(reply, fromFramework(error) ?? publicError(error, log)),
  });
  app.setErrorHandler((error: FastifyError, request, reply) => {
    return sendProblem(
      reply,
      fromFramework(error) ?? publicError(error, log.child({ route: request.routeOptions.url })),
    );
  });
  app.setNotFoundHandler((request) => {
    const message = `There is no route ${request.method} ${request.url}. /openapi.json lists the routes.`;
    throw new FramegaugeError("not-found", "ROUTE_NOT_FOUND", message);
  });
  app.get("/healthz", async () => ({ status: "ok" }));
  app.get("/readyz", async () => {
    await checkReady().catch((error) => {
      throw new FramegaugeError("unavailable", "NOT_READY", messageOf(error));
    });
    return { status: "ok" };
  });
  app.get("/metrics", async ({ headers }, reply) => {
    if (!metricsToken) refuseOtherSites(headers, "a metrics token");
    else if (!bears(headers.authorization, metricsToken)) {
      throw new FramegaugeError("unauthenticated", "METRICS_TOKEN_INVALID", "Metrics need the metrics token.");
    }
    return reply.type(instruments.registry.contentType).send(await instruments.registry.metrics());
  });
  app.addHook("onResponse", async ({ method, routeOptions }, { statusCode, elapsedTime }) => {
    const route = routeOptions.url ? `${method} ${routeOptions.url}` : "unknown";
    const code = statusCode < 400 ? "ok" : (errorCodeOfHttp(statusCode) ?? "internal");
    instruments.observeRequest("http", route, code, elapsedTime / 1000);
  });
  return app;
}

function noSchemas(): never {
  throw new Error("Requests are checked against the .proto files, so a route takes no schema.");
}

/** RFC 9457, with our `reason` and `problems`. */
export function problemDocument({ code, reason, message, problems, retryAfterSeconds }: FramegaugeError): object {
  const status = HTTP_STATUSES[code];
  return {
    type: "about:blank",
    title: STATUS_CODES[status],
    status,
    detail: message,
    reason,
    problems,
    retryAfterSeconds,
  };
}

function sendProblem(reply: FastifyReply, error: FramegaugeError): FastifyReply {
  if (error.code === "unauthenticated") reply.header("www-authenticate", "Bearer");
  if (error.retryAfterSeconds) reply.header("retry-after", error.retryAfterSeconds);
  return reply.status(HTTP_STATUSES[error.code]).type("application/problem+json").send(problemDocument(error));
}

function fromFramework({ statusCode, message }: FastifyError): FramegaugeError | undefined {
  if (statusCode === undefined || statusCode >= 500) return undefined;
  if (statusCode === 413)
    return new FramegaugeError("too-large", "BODY_TOO_LARGE", `A request may have ${MAX_BODY_BYTES / MEBIBYTE} MiB.`);
  const hint = statusCode === 415 ? ": send application/json" : "";
  return new FramegaugeError("invalid", "REQUEST_INVALID", `${message}${hint}.`);
}
