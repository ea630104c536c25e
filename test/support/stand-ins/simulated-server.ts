// A server with a chat template, a token count and a prefix cache, and a model that reads plain pictures.
// Its options are the quirks and silent faults of real servers.

import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { answerPreflight } from "../../../calibration/preflight-answers.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { localInput, runFfmpeg } from "../../../platform/media/ffmpeg.ts";
import { scratch } from "../scratch.ts";
import { completion, meanColour, serverForTest } from "./model-server.ts";
import { untrustedField } from "./vllm.ts";

const TEMPLATE_TOKENS = 12;

const tokensOfText = (text) => Math.ceil(text.length / 4);
const isMedia = (part) => part.frames !== undefined;

/** As Qwen3-VL counts a video: per pair of frames, each with its timestamp, within a budget for the whole clip. */
export function pairedTokens({ tokens = 64, budget = Number.POSITIVE_INFINITY } = {}) {
  return ({ frames: { length } }) => {
    const pairs = Math.ceil(length / 2);
    const stamps = Array.from({ length: pairs }, (_, second) => 6 + `${second}`.length);
    return stamps.reduce((sum, stamp) => sum + stamp + Math.min(tokens, Math.floor(budget / pairs)), 3);
  };
}

/** Silent faults. Each changes the parts of a prompt: `{ text }`, or `{ frames }` for an image or a video. */
export const faults = {
  dropsMedia: (parts) => parts.map((part) => (isMedia(part) ? { text: "\n" } : part)),
  movesMediaFirst: (parts) => [...parts.filter(isMedia), ...parts.filter((part) => !isMedia(part))],
  keepsFirstFrames: (most) => (parts) =>
    parts.map((part) => (isMedia(part) ? { frames: part.frames.slice(0, most) } : part)),
  keepsLastMedia: (most) => (parts) => {
    const kept = parts.filter(isMedia).slice(-most);
    return parts.filter((part) => !isMedia(part) || kept.includes(part));
  },
  /** Media is cached under a key that ignores its bytes: the prompt's text, or whatever `keyOf` gives. */
  servesStaleMedia(keyOf = (parts) => parts.map(({ text }) => text).join("|")) {
    const cache = new Map();
    return (parts) =>
      parts.map((part, place) => {
        const key = `${place} ${keyOf(parts)}`;
        if (isMedia(part) && !cache.has(key)) cache.set(key, part);
        return isMedia(part) ? cache.get(key) : part;
      });
  },
};

/**
 * - `alter`: one of `faults`. With `countsFirst`, the tokens are counted before it.
 * - `mediaTokens(part, parts)`: the cost of an image or a video.
 * - `usage(promptTokens, cachedTokens)`: what the reply reports.
 * - `model(rightAnswer, call)`: the reply's text, or the arguments of `completion`.
 * - `context`: longer prompts are refused, and with `reservesReply` so are those that leave no room for the reply.
 * - `listed`: what /v1/models adds to the model.
 * The behaviour can be changed while it runs. Trials are answered "A". It is closed when the test ends.
 */
export async function simulatedServer(options = {}) {
  const server = await serverForTest();
  const prefixes = new Set();
  server.listed = options.listed;
  server.behaviour = {
    alter: (parts) => parts,
    mediaTokens: ({ frames }) => 100 * frames.length,
    usage: (prompt, cached) => ({ prompt_tokens: prompt, prompt_tokens_details: { cached_tokens: cached } }),
    model: (right) => right,
    context: Number.POSITIVE_INFINITY,
    ...options,
  };
  server.answer = async (call) => {
    const { alter, mediaTokens, usage, model, context, reservesReply, countsFirst } = server.behaviour;
    const refusal = server.listed?.owned_by === "vllm" && untrustedField(call.body);
    if (refusal) return refusal;
    const sent = await Promise.all(call.parts.map(readPart));
    const parts = alter(sent);
    let [tokens, cached, prefix] = [TEMPLATE_TOKENS, prefixes.size > 0 ? TEMPLATE_TOKENS : 0, ""];
    for (const part of countsFirst ? sent : parts) {
      tokens += isMedia(part) ? mediaTokens(part, parts) : tokensOfText(part.text);
      prefix = sha256(prefix + (part.text ?? part.frames.map((frame) => frame.toString("base64"))));
      if (prefixes.has(prefix)) cached = tokens - 1;
      prefixes.add(prefix);
    }
    if (tokens + (reservesReply ? (call.body.max_tokens ?? call.body.max_completion_tokens) : 0) > context) {
      const message = `This model's maximum context length is ${context} tokens.`;
      return { status: 400, body: { error: { message, type: "BadRequestError", param: null, code: 400 } } };
    }
    const shown = await Promise.all(parts.map(({ text, frames }) => text ?? meanColour(frames.at(-1))));
    const said = model(answerPreflight(shown) ?? "A", call);
    const echo = call.body.return_prompt_text && { prompt_text: parts.map(({ text = "<media>" }) => text).join("\n") };
    return { body: { ...completion(...[said].flat()), ...echo, usage: usage(tokens, cached) } };
  };
  server.answerCheck = server.answer;
  return server;
}

async function readPart({ text, image_url, video_url }) {
  if (text !== undefined) return { text };
  const [header, ...encoded] = (image_url ?? video_url).url.split(",");
  const files = encoded.map((file) => Buffer.from(file, "base64"));
  return { frames: header.includes("video/mp4") ? await framesOfMp4(files[0]) : files };
}

async function framesOfMp4(mp4) {
  const cwd = scratch();
  await writeFile(join(cwd, "video.mp4"), mp4);
  const outputs = [{ target: "%04d.jpg", options: ["-f", "image2"] }];
  await runFfmpeg({ inputs: [localInput(join(cwd, "video.mp4"))], outputs, cwd, deadlineSeconds: 120 });
  const names = (await readdir(cwd)).filter((name) => name.endsWith(".jpg"));
  return Promise.all(names.sort().map((name) => readFile(join(cwd, name))));
}
