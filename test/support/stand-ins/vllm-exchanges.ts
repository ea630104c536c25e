// Requests that are put to real vLLM by `make test-vllm`, and to its stand-in by `make test`.
import sharp from "sharp";
import { range } from "../../../core/base/collections.ts";
import { encodeMp4 } from "../../../platform/media/mp4.ts";

export async function post({ url }, path, body) {
  const sent = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(new URL(path, url), sent);
  return { status: response.status, body: await response.json() };
}

/** What the model is given: the text, with each run of image or video tokens as its length in brackets. */
export async function promptOf(server, body) {
  const tokenized = await post(server, "/tokenize", body);
  if (tokenized.status !== 200) return undefined;
  const { prompt } = (await post(server, "/detokenize", { tokens: tokenized.body.tokens })).body;
  return prompt
    .replace(/(<\|(?:image|video)_pad\|>|<image>)+/g, (run, token) => `[${run.length / token.length}]`)
    .replace(/<\|vision_(start|end)\|>/g, "");
}

function jpegs(count, width = 128, height = 96) {
  const create = (index) => ({ width, height, channels: 3, background: { r: index % 256, g: 50, b: 90 } });
  return Promise.all(
    range(count).map((index) =>
      sharp({ create: create(index) })
        .jpeg()
        .toBuffer(),
    ),
  );
}

const base64 = (bytes) => bytes.toString("base64");
const video = (url) => ({ type: "video_url", video_url: { url } });
const image = async (...size) => ({
  type: "image_url",
  image_url: { url: `data:image/jpeg;base64,${base64((await jpegs(1, ...size))[0])}` },
});
const list = async (...shape) => video(`data:video/jpeg;base64,${(await jpegs(...shape)).map(base64)}`);
const mp4 = async (seconds, ...shape) =>
  video(`data:video/mp4;base64,${base64(await encodeMp4(await jpegs(...shape), seconds))}`);
const words = (text) => ({ type: "text", text });
const CLOCK = { num_frames: 4, fps: 100, frames_indices: [0, 20_000, 40_000, 60_000], total_num_frames: 60_001 };

/** Each gives the parts of a message, and perhaps more fields. */
const REQUESTS = {
  "text alone": () => [[words("Hello")]],
  "an image between words": () => [[words("one"), image(), words("two")]],
  "a large image": () => [[image(800, 600)]],
  "a list of 1 frame": () => [[list(1)]],
  "a list of 3 frames": () => [[list(3)]],
  "a list of 40 frames": () => [[list(40)]],
  "two lists": () => [[list(4), list(4)]],
  "a list of 40 frames with its length": () => [[list(40)], { media_io_kwargs: { video: { num_frames: 40 } } }],
  "a list with times": () => [[list(4)], { media_io_kwargs: { video: CLOCK } }],
  "processor options": () => [[words("Hello")], { mm_processor_kwargs: { do_resize: true } }],
  "an MP4 of 1 frame": () => [[mp4(0.5, 1)]],
  "an MP4 of 5 frames": () => [[mp4(0.5, 5)]],
  "an MP4 of 10 minutes": () => [[mp4(40, 16)]],
  "an MP4 at 4 frames a second": () => [[mp4(0.25, 16)]],
  "an MP4 of 6 large frames": () => [[mp4(1, 6, 800, 600)]],
  "an MP4 of 60 large frames": () => [[mp4(1, 60, 800, 600)]],
  "21 videos": () => [range(21).map(() => list(2))],
  "an unknown frame id": () => [[{ type: "image_url", image_url: null, uuid: "unknown" }]],
  "more tokens than the context": () => [[words("Hello")], { max_tokens: 70_000 }],
  "too many log probabilities": () => [[words("Hello")], { logprobs: true, top_logprobs: 21 }],
  "an unknown model": () => [[words("Hello")], { model: "other" }],
};

/** By request: the refusal, or else the prompt and what framegauge reads of the reply. As the text of a JSON file. */
export async function exchangesWith(server) {
  const exchanges = {};
  for (const [name, make] of Object.entries(REQUESTS)) {
    const [parts, fields] = make();
    const messages = [{ role: "user", content: await Promise.all(parts) }];
    const request = { model: server.model, messages, max_tokens: 1, temperature: 0, ...fields };
    const { status, body } = await post(server, "/v1/chat/completions", request);
    const prompt = status === 200 ? await promptOf(server, request) : undefined;
    exchanges[name] = {
      status,
      error: body.error?.message,
      prompt: prompt?.replace(/^<\|im_start\|>user\n|<\|im_end\|>.*$/gs, ""),
      reply:
        body.choices &&
        [body.choices[0].message.content, body.choices[0].finish_reason, body.usage.prompt_tokens]
          .map((field) => typeof field)
          .join(),
    };
  }
  return `${JSON.stringify(exchanges, null, 2)}\n`;
}
