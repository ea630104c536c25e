// vLLM 0.35 with a Qwen-VL processor and no model. test/unit/services/inference-gateway/servers/vllm.test.ts holds it against the real one.

import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import sharp from "sharp";
import { range } from "../../../core/base/collections.ts";
import { RECHECK_HEADER } from "../../../services/inference-gateway/servers/model-server.ts";
import { scratch } from "../scratch.ts";
import { CHAT, chatError, chatLogprobs, chatReply, list } from "./self-hosted.ts";

const CONTEXT = 65_536;
/** What the launch line of the docs sets. */
export const AS_DOCUMENTED = { listFrames: Number.POSITIVE_INFINITY, videoPixels: 60e6, mostVideos: 20 };

const refuse = (message, status = 400) => {
  throw chatError(status, message);
};

export function untrustedField(body) {
  const [field, what] = body.mm_processor_kwargs
    ? ["mm_processor_kwargs", "preprocessing"]
    : ["media_io_kwargs", "media loading"];
  const message =
    `Per-request ${field} are disabled by default because they can change multimodal ${what} resource usage. ` +
    `Start the server with --trust-request-mm-kwargs only when clients are trusted. (parameter=${field})`;
  return body[field] && chatError(400, message);
}

/**
 * `seen` holds, for each request, the media that the model would get and the prompt. `images` is its cache by uuid,
 * which it trusts over any bytes. The other options stand for launch flags, and default to vLLM's own.
 */
export function vllm({
  root = "/weights/step-1",
  adapter = "/adapters/a",
  family = "qwen3",
  trusts = false,
  ...flags
} = {}) {
  const { listFrames = 32, videoPixels = 25_165_824, mostVideos = 999 } = flags;
  const [seen, images, prompts] = [[], new Map(), []];
  const side = family === "qwen3" ? 32 : 28;

  async function expand({ text, image_url, video_url }, { video: options = {} } = {}) {
    if (text !== undefined) return { text };
    const [kind, ...data] = (image_url ?? video_url).url.split(",");
    const files = data.map((one) => Buffer.from(one, "base64"));
    if (image_url) {
      const tokens = tokensOf(await sizeOf(files[0]), side, family === "qwen3" ? 65_536 : 3136);
      return { media: { image: files[0] }, text: "<|image_pad|>".repeat(tokens).concat("<|vision_end|>") };
    }
    const isList = kind === "data:video/jpeg;base64";
    const kept = files.slice(0, options.num_frames ?? listFrames);
    const { indices, fps, size } = isList
      ? { indices: options.frames_indices ?? range(kept.length), fps: options.fps ?? 1, size: await sizeOf(kept[0]) }
      : sample(await probe(files[0]), family);
    if (family === "qwen3" && indices.length === 1) refuse("t:1 must be larger than temporal_factor:2");
    const pair = "<|video_pad|>".repeat(
      tokensOf(size, side, 0, family === "qwen3" ? videoPixels / indices.length : undefined),
    );
    const pairs = range(Math.ceil(indices.length / 2)).map((number) => {
      const time = (indices[2 * number] + (indices[2 * number + 1] ?? indices.at(-1))) / 2 / fps;
      return family === "qwen3" ? `<${TENTHS.format(time)} seconds>${pair}` : pair;
    });
    return { media: isList ? { frames: kept } : { mp4: files[0] }, text: `${pairs.join("")}<|vision_end|>` };
  }

  async function render(body) {
    if (!["m", "tuned"].includes(body.model))
      refuse(`The model \`${body.model}\` does not exist. Valid aliases: m.`, 404);
    if (!trusts && untrustedField(body)) throw untrustedField(body);
    const given = body.messages.flatMap(({ content }) => (typeof content === "string" ? { text: content } : content));
    if (given.filter(({ video_url }) => video_url).length > mostVideos) {
      refuse(`At most ${mostVideos} video(s) may be provided in one prompt. (parameter=video)`);
    }
    const miss = given
      .filter(({ uuid }) => uuid)
      .findIndex((part) => part.image_url === null && !images.has(part.uuid));
    if (miss >= 0) refuse(`Cache miss for image at index ${miss} but data is not provided.`);
    for (const part of given) if (part.uuid && !images.has(part.uuid)) images.set(part.uuid, part);
    return Promise.all(given.map((part) => expand(images.get(part.uuid) ?? part, body.media_io_kwargs)));
  }

  async function chat({ body, headers = {} }) {
    if (body.max_tokens > CONTEXT) {
      const field = `max_tokens=${body.max_tokens}`;
      refuse(
        `${field} cannot be greater than max_model_len=${CONTEXT}. Please request fewer output tokens. (parameter=max_tokens, value=${body.max_tokens})`,
      );
    }
    if (body.top_logprobs > 20) {
      refuse(
        `Requested sample logprobs of ${body.top_logprobs}, which is greater than max allowed: 20 (parameter=logprobs, value=${body.top_logprobs})`,
      );
    }
    const parts = await render(body);
    const prompt = parts.map(({ text }) => text).join("");
    const words = parts.map(({ media, text }) => (media ? "<media>" : text)).join("");
    const shown = { media: parts.flatMap(({ media }) => media ?? []), text: words.replaceAll("<media>", ""), prompt };
    if (!headers[RECHECK_HEADER]) seen.push(shown);
    const logprobs = body.logprobs ? chatLogprobs(["B", { B: 0.5, A: 0.25, I: 0.125 }]) : null;
    const usage = { prompt_tokens: prompt.match(/<\|\w+\|>|\d|[^\d<]{1,4}|</g)?.length ?? 0, completion_tokens: 2 };
    return {
      body: { ...chatReply({}, { logprobs }).body, usage, prompt_text: body.return_prompt_text ? words : null },
    };
  }

  const orRefusal = (route) => (request) =>
    route(request).catch((error) => (error.status ? error : Promise.reject(error)));
  const card = { owned_by: "vllm", created: Math.random() };
  const routes = {
    "GET /health": {},
    "GET /v1/models": list(
      { ...card, id: "m", root, parent: null, max_model_len: CONTEXT },
      { ...card, id: "tuned", root: adapter, parent: "m", max_model_len: null },
    ),
    [CHAT]: orRefusal(chat),
    "POST /tokenize": orRefusal(async ({ body }) => {
      const prompt = (await render(body)).map(({ text }) => text).join("");
      return { body: { tokens: [prompts.push(prompt) - 1] } };
    }),
    "POST /detokenize": ({ body }) => ({ body: { prompt: prompts[body.tokens[0]] } }),
  };
  return { model: "m", seen, images, routes };
}

/** Python rounds a half to the even digit. */
const TENTHS = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
  roundingMode: "halfEven",
  useGrouping: false,
});

/** Tests of the wire send frames that are no pictures. */
const sizeOf = (jpeg) =>
  sharp(jpeg)
    .metadata()
    .catch(() => ({ width: 64, height: 64 }));

function tokensOf({ width, height }, side, leastPixels, mostPixels = Number.POSITIVE_INFINITY) {
  const scaled = (round, pixels) => {
    const [across, down] = [width, height].map((length) =>
      round((length * Math.sqrt(pixels / (width * height))) / side),
    );
    return Math.max(1, across) * Math.max(1, down);
  };
  const whole = scaled(Math.round, width * height);
  if (whole * side ** 2 > mostPixels) return scaled(Math.floor, mostPixels);
  return whole * side ** 2 < leastPixels ? scaled(Math.ceil, leastPixels) : whole;
}

async function probe(mp4) {
  const path = join(scratch(), "video.mp4");
  await writeFile(path, mp4);
  const { stdout } = await promisify(execFile)("ffprobe", ["-v", "error", "-show_streams", "-of", "json", path]);
  const [{ nb_frames, r_frame_rate, width, height }] = JSON.parse(stdout).streams;
  const [frames, seconds] = r_frame_rate.split("/");
  return { total: Number(nb_frames), fps: frames / seconds, size: { width, height } };
}

function sample({ total, fps, size }, family) {
  const wanted = Math.min(Math.max(Math.floor((total / fps) * 2), 4), 768, total);
  const count = family === "qwen3" ? wanted : wanted - (wanted % 2);
  if (count === 0) refuse("division by zero", 500);
  return {
    indices: range(count).map((index) => Math.round((index * (total - 1)) / Math.max(1, count - 1))),
    fps,
    size,
  };
}
