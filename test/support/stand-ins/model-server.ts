import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import sharp from "sharp";
import { onTestFinished } from "vitest";
import { answerPreflight } from "../../../calibration/preflight-answers.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { PREFLIGHT_OPENING } from "../../../core/evaluation/serving/preflight-questions.ts";
import { RECHECK_HEADER } from "../../../services/inference-gateway/servers/model-server.ts";
import { askedIn } from "../data/numbered-dataset.ts";

/** Right or wrong by a hash of all that the request shows, so that a wrong frame or order changes the report. */
export function byContent({ prompt, fingerprint }) {
  const { truth } = askedIn(prompt);
  return Number.parseInt(fingerprint.slice(0, 2), 16) % 4 > 0 ? truth : truth === "A" ? "B" : "A";
}

export function completion(content, choice = {}) {
  return { choices: [{ message: { role: "assistant", content }, finish_reason: "stop", ...choice }] };
}

export async function meanColour(jpeg) {
  return [...(await sharp(jpeg).resize(1, 1).raw().toBuffer())];
}

/** Answers preflight as a sound server would, with 10 tokens for each image. */
export async function passCheck({ parts, prompt, images }) {
  const shown = await Promise.all(parts.map((part) => part.text ?? meanColour(imageOf(part))));
  const usage = { prompt_tokens: Math.ceil(prompt.length / 4) + 10 * images.length, completion_tokens: 1 };
  return { body: { ...completion(answerPreflight(shown) ?? "OK"), usage } };
}

/**
 * A scripted OpenAI-compatible server that records what it is asked. `server.answer(call)` gives the reply's text,
 * or `{ status, headers, body }`, or undefined once it has dealt with `call.response` itself. Tests may replace it.
 * What the gateway asks of its own accord goes to `server.answerCheck` and `server.checks` instead, and is not
 * counted as in flight. Stored calls that it asks again go to `server.answerRecheck` and `server.rechecks`.
 */
export async function startModelServer({
  answer = byContent,
  model = "scripted",
  port = 0,
  root = model,
  keepAlive = true,
} = {}) {
  const given = new Map();
  const server = {
    url: "",
    model,
    root,
    answer,
    answerCheck: passCheck,
    calls: [],
    checks: [],
    // As the same weights would, whatever the test has scripted since. A call that it never had gets no reply.
    answerRecheck: ({ fingerprint }) => given.get(fingerprint) ?? { status: 400, body: {} },
    rechecks: [],
    inFlight: 0,
    mostInFlight: 0,
    close,
  };
  const http = createServer(async (request, response) => {
    response.shouldKeepAlive &&= keepAlive;
    const send = ({ status = 200, headers = {}, body }) =>
      response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
    if (request.url === "/v1/models")
      return send({ body: { data: [{ id: server.model, root: server.root, ...server.listed }] } });
    if (request.url !== "/v1/chat/completions") return send({ status: 404, body: { detail: "Not Found" } });
    const raw = await text(request).catch(() => undefined);
    if (raw === undefined) return;
    const call = { ...readChat(JSON.parse(raw)), headers: request.headers, response };
    if (request.headers[RECHECK_HEADER]) {
      server.rechecks.push(call);
      const again = await server.answerRecheck(call);
      return send(typeof again === "string" ? { body: completion(again) } : again);
    }
    const isCheck = call.prompt === "Hello" || call.prompt.includes(PREFLIGHT_OPENING);
    (isCheck ? server.checks : server.calls).push(call);
    if (!isCheck) server.mostInFlight = Math.max(server.mostInFlight, ++server.inFlight);
    const result = await (isCheck ? server.answerCheck(call) : server.answer(call));
    if (!isCheck) server.inFlight -= 1;
    if (typeof result === "string" || result?.body?.choices) given.set(call.fingerprint, result);
    if (result !== undefined) send(typeof result === "string" ? { body: completion(result) } : result);
  });
  await once(http.listen(port, "127.0.0.1"), "listening");
  server.url = `http://127.0.0.1:${http.address().port}/v1`;
  async function close() {
    http.closeAllConnections();
    await new Promise((resolve) => http.close(resolve));
  }
  return server;
}

function imageOf({ image_url }) {
  return Buffer.from(image_url.url.split(",")[1], "base64");
}

function readChat(body) {
  const { content } = body.messages.at(-1);
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const images = parts.filter(({ image_url }) => image_url).map(imageOf);
  const prompt = parts.flatMap((part) => part.text ?? []).join("\n");
  return { body, parts, images, prompt, fingerprint: sha256(JSON.stringify(body.messages)) };
}

/** Lets the server answer `answered` more calls, and holds the rest back until the returned function is called. */
export function holdAfter(server, answered) {
  const { answer } = server;
  let left = answered;
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  server.answer = async (call) => {
    if (left-- <= 0) await released;
    return answer(call);
  };
  return release;
}

/** A model server that is closed when the running test ends. */
export async function serverForTest(options) {
  const server = await startModelServer(options);
  onTestFinished(server.close);
  return server;
}
