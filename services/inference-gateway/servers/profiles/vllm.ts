import type { Warning } from "../../../../protos/types.ts";
import { CHANGE_THE_SETTING } from "../faults.ts";
import { longestVideo } from "../model-server.ts";
import { type Profile, type Remedies, SEND_LESS } from "../profile.ts";
import { listedModel } from "../survey.ts";
import { qwenResampling, resampled } from "../video-models.ts";
import { chatFields, chatWire, templateFields } from "../wires/chat.ts";
import { commonErrors } from "./openai-compatible.ts";

/** Of each video. Older releases let a request raise it, and newer ones hold it to the launch value. */
const DEFAULT_FRAMES = 32;

const remedies: Remedies = {
  droppedFrames: `start vLLM with --media-io-kwargs '{"video":{"num_frames":-1}}'`,
  movedMedia: "start vLLM with --interleave-mm-strings",
  smallContext: `start vLLM with a larger --max-model-len, or ${SEND_LESS}`,
  noImages: "serve a model that takes images, with --limit-mm-per-prompt above 0",
};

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
  fields(request) {
    const frames = longestVideo(request);
    return {
      ...chatFields(request.generation),
      ...templateFields(request.generation),
      media_io_kwargs: frames && { video: { num_frames: frames } },
      return_prompt_text: request.echoPrompt,
    };
  },
  deliveries: ["images", "frame-lists", "mp4"],
  thinking: "template",
  optionProbabilities: true,
  echoesPrompt: true,
  frameIds: true,
  errors: [
    {
      status: 400,
      says: /At most [1-9]\d* (image|video)\(s\)/,
      reason: "TOO_MANY_IMAGES",
      remedy: "raise vLLM's --limit-mm-per-prompt; a model that takes only one video needs --delivery mp4 or images",
    },
    { status: 400, says: /At most 0 (image|video)\(s\)/, reason: "IMAGES_UNSUPPORTED", remedy: remedies.noImages },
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
  cautions(proposal) {
    const { delivery } = proposal.generation;
    const { frames, clips } = proposal.largestTrial;
    const capped = (inVideo: number): Warning | false =>
      inVideo > DEFAULT_FRAMES &&
      resampled(`vLLM may keep only ${DEFAULT_FRAMES} frames of a video unless you ${remedies.droppedFrames}.`);
    if (delivery === "mp4") return [qwenResampling(proposal) ?? capped(frames)];
    return [delivery === "frame-lists" && capped(frames / clips)];
  },
};
