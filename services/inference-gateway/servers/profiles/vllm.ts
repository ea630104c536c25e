import * as z from "zod";
import type { Fields } from "../../../../core/evaluation/serving/extra-body.ts";
import { CHANGE_THE_SETTING } from "../faults.ts";
import { atLeastTwo, longestVideo, type ModelRequest } from "../model-server.ts";
import { type Profile, type Remedies, SEND_LESS } from "../profile.ts";
import { listedModel } from "../survey.ts";
import { chatFields, chatWire, templateFields } from "../wires/chat.ts";
import { commonErrors } from "./openai-compatible.ts";

/** A list's times are given as frame numbers at this rate. */
const TICKS_PER_SECOND = 100;

const remedies: Remedies = {
  droppedFrames: `start vLLM with --media-io-kwargs '{"video":{"num_frames":-1}}'. Qwen models keep at most 768 frames of an MP4 even so`,
  shrunkFrames:
    `start vLLM with --mm-processor-kwargs '{"videos_kwargs":{"size":{"shortest_edge":4096,"longest_edge":60000000}}}', ` +
    `where longest_edge is at least frames × width × height, or ${SEND_LESS}`,
  movedMedia: "start vLLM with --interleave-mm-strings",
  smallContext: `start vLLM with a larger --max-model-len, or ${SEND_LESS}`,
  noImages: "serve a model that takes images, with --limit-mm-per-prompt above 0",
  reasoningOnly: "start vLLM without --reasoning-parser, or with the one that suits the model",
};

const tokensSchema = z.object({ tokens: z.array(z.number()) });
const promptSchema = z.object({ prompt: z.string() });
const loraConfigSchema = z.object({
  vllm_config: z.object({ lora_config: z.object({ enable_tower_connector_lora: z.boolean() }) }),
});

function mediaFields(request: ModelRequest): Fields {
  if (!request.mediaOptions) return {};
  const video: Fields = { num_frames: longestVideo(request) ?? 1 };
  const { clock } = request.mediaOptions;
  if (clock) {
    const ticks = atLeastTwo(clock.times).map((time) => Math.round(time * TICKS_PER_SECOND));
    const total = Math.max(ticks.length, Math.round(clock.seconds * TICKS_PER_SECOND), (ticks.at(-1) ?? 0) + 1);
    Object.assign(video, { fps: TICKS_PER_SECOND, frames_indices: ticks, total_num_frames: total });
  }
  return { media_io_kwargs: { video } };
}

export const vllm: Profile = {
  name: "vllm",
  title: "vLLM",
  wire: chatWire,
  lists: ({ owned_by }) => owned_by === "vllm",
  async identify(survey) {
    // It goes on listing its models after its engine has died.
    await survey.getBeside("/health");
    const listed = await listedModel(survey);
    if (!listed) return undefined;
    const base = (await survey.models()).find(({ id }) => id === listed.parent);
    const weights = base ? [base, listed] : [listed];
    return {
      serves: weights.map(({ root, id }) => root ?? id).join(" + "),
      contextTokens: (base ?? listed).max_model_len,
    };
  },
  async inspect(survey) {
    const { root, parent } = (await listedModel(survey)) ?? {};
    if (!root || !parent) return { warnings: [] };
    // This route exists only with VLLM_SERVER_DEV_MODE=1.
    const config = loraConfigSchema.safeParse(await survey.getBeside("/server_info?config_format=json")).data;
    const appliesTower = config?.vllm_config.lora_config.enable_tower_connector_lora;
    return { warnings: [], adapter: { path: root, base: parent, appliesTower } };
  },
  async renderPrompt(survey, body) {
    const { data } = tokensSchema.safeParse(await survey.postBeside("/tokenize", body));
    return data && promptSchema.safeParse(await survey.postBeside("/detokenize", data)).data?.prompt;
  },
  fields: (request) => ({
    ...chatFields(request.generation),
    ...templateFields(request.generation),
    ...mediaFields(request),
    return_prompt_text: request.echoPrompt,
  }),
  deliveries: ["images", "frame-lists", "mp4"],
  thinking: "template",
  optionProbabilities: true,
  echoesPrompt: true,
  frameIds: true,
  mediaOptions: true,
  errors: [
    {
      status: 400,
      says: /Per-request \w+_kwargs are disabled/,
      reason: "MEDIA_OPTIONS_DISABLED",
      remedy:
        "start vLLM with --trust-request-mm-kwargs, or move such fields from --extra-body to vLLM's own " +
        "--mm-processor-kwargs and --media-io-kwargs",
    },
    {
      status: 400,
      says: /At most [1-9]\d* (image|video)\(s\)/,
      reason: "TOO_MANY_IMAGES",
      remedy: "raise vLLM's --limit-mm-per-prompt; a model that takes only one video needs --delivery mp4 or images",
    },
    { status: 400, says: /At most 0 image\(s\)/, reason: "IMAGES_UNSUPPORTED", remedy: remedies.noImages },
    {
      status: 400,
      says: /At most 0 video\(s\)/,
      reason: "DELIVERY_UNSUPPORTED",
      remedy: "use --delivery images, or serve a model that takes video, with --limit-mm-per-prompt above 0",
    },
    {
      status: 400,
      says: /encoder cache size/,
      reason: "MEDIA_TOO_LARGE",
      remedy: `start vLLM with a larger --max-num-batched-tokens, or ${SEND_LESS}`,
    },
    {
      status: 400,
      says: /logprobs.{0,80}max allowed/,
      reason: "SETTING_REFUSED",
      remedy: `start vLLM with --max-logprobs 20, or ${CHANGE_THE_SETTING}`,
    },
    ...commonErrors(remedies),
  ],
  remedies,
};
