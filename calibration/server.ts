import { randomUUID } from "node:crypto";
import { type AddressInfo, isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type FastifyError, type FastifyInstance, fastify } from "fastify";
import { FramegaugeError, messageOf } from "../core/base/errors.ts";
import { CALIBRATION_FINGERPRINT } from "../core/evaluation/serving/calibration.ts";
import { ApiError, frameReader, parseChatRequest } from "./chat-request.ts";
import { checkCurve } from "./curves.ts";
import { type ModelReply, type Plant, reply } from "./model.ts";
import { answerPreflight } from "./preflight-answers.ts";
import type { FrameReading } from "./read-frame.ts";

export { type Curve, plantedCurve } from "./curves.ts";

export interface CalibrationServerOptions extends Plant {
  /** A free one by default. */
  port?: number;
  host?: string;
  /** How long each reply is held back. */
  latencyMs?: number;
}

export interface CalibrationServer {
  /** Ends in /v1. */
  url: string;
  model: string;
  close(): Promise<void>;
}

const MODEL = "framegauge-calibration";
const BODY_LIMIT = 256 * 2 ** 20;
/** An image counts as a token for each patch of this side, and two that mark its ends. */
const PATCH = 28;

/** Serves a model with planted behaviour over OpenAI's chat API. It knows nothing but each request. */
export async function startCalibrationServer(options: CalibrationServerOptions): Promise<CalibrationServer> {
  const { curve, port = 0, host = "127.0.0.1" } = options;
  checkCurve(curve);
  const app = buildApp(options);
  try {
    await app.listen({ port, host });
  } catch (error) {
    throw new FramegaugeError("unavailable", "LISTEN_FAILED", `Cannot listen on port ${port}: ${messageOf(error)}`);
  }
  const address = app.server.address() as AddressInfo;
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${address.port}/v1`,
    model: MODEL,
    close: () => app.close(),
  };
}

function buildApp({ latencyMs = 0, ...plant }: CalibrationServerOptions): FastifyInstance {
  const app = fastify({ bodyLimit: BODY_LIMIT, forceCloseConnections: true });
  const read = frameReader();
  const created = unixTime();

  app.get("/health", () => ({ status: "ok" }));
  app.get("/v1/models", () => ({
    object: "list",
    data: [{ id: MODEL, object: "model", created, owned_by: "framegauge" }],
  }));
  app.post("/v1/chat/completions", async (request) => {
    const { model, parts, systemParts, logprobs } = parseChatRequest(request.body);
    if (model !== MODEL) {
      throw new ApiError(404, `The model "${model}" does not exist. This server has "${MODEL}".`, "model_not_found");
    }
    const seen = await Promise.all(parts.map((part) => (typeof part === "string" ? part : read(part.url))));
    // Unreferenced, so that a reply that is still held back does not keep a closed server's process alive.
    if (latencyMs > 0) await sleep(latencyMs, undefined, { ref: false });
    const text = answerPreflight(seen.map((part) => (typeof part === "string" ? part : part.meanColour)));
    const prompt = seen.at(-1);
    const answer = text
      ? { text }
      : reply(plant, typeof prompt === "string" ? prompt : "", seen.slice(systemParts, -1));
    return completion(answer.text, logprobs ? logprobsOf(answer) : null, seen);
  });

  app.setNotFoundHandler(({ method, url }) => {
    throw new ApiError(404, `There is no ${method} ${url}.`, "unknown_url");
  });
  app.setErrorHandler<FastifyError>(({ statusCode = 500, message, code = null }, _request, response) => {
    const type = statusCode < 500 ? "invalid_request_error" : "server_error";
    return response.status(statusCode).send({ error: { message, type, param: null, code } });
  });
  return app;
}

function completion(content: string, logprobs: object | null, seen: (string | FrameReading)[]): object {
  const prompt = seen.filter((part) => typeof part === "string").join("\n");
  const frames = seen.filter((part) => typeof part !== "string");
  const promptTokens = frames.reduce((sum, frame) => sum + imageTokens(frame), textTokens(prompt));
  const completionTokens = textTokens(content);
  return {
    id: `chatcmpl-${randomUUID()}`,
    object: "chat.completion",
    created: unixTime(),
    model: MODEL,
    system_fingerprint: CALIBRATION_FINGERPRINT,
    choices: [{ index: 0, message: { role: "assistant", content }, logprobs, finish_reason: "stop" }],
    usage: {
      prompt_tokens: promptTokens,
      completion_tokens: completionTokens,
      total_tokens: promptTokens + completionTokens,
    },
  };
}

/** The whole reply is one token. */
function logprobsOf({ text, probabilities = { [text]: 1 } }: ModelReply): object {
  const likeliest = Object.entries(probabilities)
    .map(([token, probability]) => ({ token, logprob: Math.log(probability) }))
    .sort((a, b) => b.logprob - a.logprob);
  return { content: [{ ...likeliest[0], top_logprobs: likeliest }] };
}

function imageTokens({ width, height }: FrameReading): number {
  return Math.ceil(width / PATCH) * Math.ceil(height / PATCH) + 2;
}

function textTokens(text: string): number {
  return Math.ceil(text.length / 4);
}

function unixTime(): number {
  return Math.floor(Date.now() / 1000);
}
