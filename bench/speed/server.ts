// A model server without a model: slots, a prefix cache, and the time that a GPU would take.

import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { crc32 } from "node:zlib";
import pLimit from "p-limit";
import sharp from "sharp";
import { answerPreflight, type Shown } from "../../calibration/preflight-answers.ts";
import type { Rgb } from "../../calibration/probes/scene.ts";
import { pause } from "../../core/base/retry.ts";
import { PREFLIGHT_OPENING } from "../../core/evaluation/serving/preflight-questions.ts";
import { RECHECK_HEADER } from "../../services/inference-gateway/servers/model-server.ts";
import { type ChatBody, framesOf, readChatBody } from "./chat-body.ts";
import { PrefixCache, prefixesOf } from "./prefix-cache.ts";

export const MODEL = "bench";
export const CACHED_FRAMES_PER_SLOT = 120;
const TOKENS_PER_FRAME = 600;

export interface ServerOptions {
  /** Requests that it works on at once. Others wait. */
  slots: number;
  prefillMsPerFrame?: number;
  /** From the end of the prefill to the reply. */
  decodeMs?: number;
  /** After preflight, the server does not read request bodies, and so counts no frames. */
  discards?: boolean;
  /** The reply to a trial. */
  model?(body: ChatBody): string | Promise<string>;
}

export interface Served {
  /** Stored calls that are asked again count as preflight. */
  isPreflight: boolean;
  frames: number;
  distinctFrames: number;
  prefilledFrames: number;
  /** When the request held a slot, in milliseconds. */
  start: number;
  end: number;
}

export interface BenchServer {
  url: string;
  served: Served[];
  close(): void;
}

export async function startServer(options: ServerOptions): Promise<BenchServer> {
  const { slots, prefillMsPerFrame = 0, decodeMs = 0, discards, model = guess } = options;
  const inSlot = pLimit(slots);
  const cache = new PrefixCache(CACHED_FRAMES_PER_SLOT * slots);
  const served: Served[] = [];

  async function complete(body: ChatBody, isRecheck: boolean): Promise<object> {
    const start = performance.now();
    const isPreflight = body.text.includes(PREFLIGHT_OPENING);
    const prefixes = prefixesOf(body.prompt);
    const cached = cache.match(prefixes);
    const counts = { frames: prefixes.length, distinctFrames: body.frames.size };
    const prefilledFrames = counts.frames - cached;
    await work(prefilledFrames * prefillMsPerFrame);
    cache.add(prefixes);
    const [answer] = await Promise.all([isPreflight ? answerCheck(body) : model(body), work(decodeMs)]);
    served.push({ isPreflight: isPreflight || isRecheck, ...counts, prefilledFrames, start, end: performance.now() });
    return completion(answer ?? "", {
      prompt_tokens: Math.ceil(body.text.length / 4) + TOKENS_PER_FRAME * counts.frames,
      completion_tokens: 1,
      prompt_tokens_details: { cached_tokens: TOKENS_PER_FRAME * cached },
    });
  }

  async function discard(request: IncomingMessage): Promise<object> {
    const start = performance.now();
    await once(request.resume(), "end");
    const counts = { frames: 0, distinctFrames: 0, prefilledFrames: 0 };
    served.push({ isPreflight: false, ...counts, start, end: performance.now() });
    return completion(anyLetter(String(served.length)));
  }

  async function answer(request: IncomingMessage): Promise<object> {
    if (request.method === "GET") return { data: [{ id: MODEL, max_model_len: 131_072 }] };
    if (discards && served.at(-1)?.isPreflight === false) return discard(request);
    const chunks: Buffer[] = [];
    await once(
      request.on("data", (chunk) => chunks.push(chunk)),
      "end",
    );
    return inSlot(complete, readChatBody(Buffer.concat(chunks)), RECHECK_HEADER in request.headers);
  }

  const http = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json").end(JSON.stringify(await answer(request)));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/v1`;
  return { url, served, close: () => void http.close().closeAllConnections() };
}

async function work(milliseconds: number): Promise<void> {
  if (milliseconds > 0) await pause(milliseconds);
}

/** The guess depends on the whole request, so that a wrong frame or order changes the report. */
function guess(body: ChatBody): string {
  return anyLetter(framesOf(body) + body.text);
}

function anyLetter(seed: string): string {
  return "ABCD".charAt(crc32(seed) % 4);
}

async function answerCheck({ prompt, frames }: ChatBody): Promise<string | undefined> {
  // Only the last picture is inspected.
  const last = prompt.findLast((part) => "frame" in part);
  const jpeg = last && Buffer.from(String(frames.get(last.frame)), "base64");
  const colour = jpeg ? [...(await sharp(jpeg).resize(1, 1).raw().toBuffer())] : [];
  return answerPreflight(prompt.map((part): Shown => ("text" in part ? part.text : (colour as unknown as Rgb))));
}

function completion(content: string, usage?: object): object {
  return { choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }], usage };
}

export function trialsOf(servers: BenchServer[]): Served[] {
  return servers.flatMap(({ served }) => served).filter(({ isPreflight }) => !isPreflight);
}

/** From the start of the first to the end of the last. */
export function secondsSpanned(requests: Served[]): number {
  const first = requests.reduce((earliest, { start }) => Math.min(earliest, start), Number.POSITIVE_INFINITY);
  return (requests.reduce((latest, { end }) => Math.max(latest, end), first) - first) / 1000;
}
