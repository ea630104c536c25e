import * as z from "zod";
import { someText } from "../json.ts";
import { PLAIN_REMEDIES, type Profile, type Remedies, SEND_FEWER, SEND_LESS } from "../profile.ts";
import { listedModel } from "../survey.ts";
import { isNamed, MAY_RESAMPLE, QWEN, QWEN_2_5 } from "../video-models.ts";
import { chatFields, chatWire, templateFields } from "../wires/chat.ts";
import { commonErrors } from "./openai-compatible.ts";

const TEMPLATE = "start SGLang with a --chat-template that loops over a message's parts";

const remedies: Remedies = {
  ...PLAIN_REMEDIES,
  droppedFrames: `${TEMPLATE}; for an MP4, set its sampling with --mm-process-config`,
  shrunkFrames: `raise the video's total_pixels in SGLang's --mm-process-config, or ${SEND_LESS}`,
  reasoningOnly: "start SGLang without --reasoning-parser, or with the one that suits the model",
  movedMedia: TEMPLATE,
  smallContext: `start SGLang with a larger --context-length, or ${SEND_LESS}`,
};

const takesModelDefaults = z.object({ sampling_defaults: z.literal("model") });
const modelInfoSchema = z.object({ model_path: z.string(), weight_version: someText });

export const sglang: Profile = {
  name: "sglang",
  title: "SGLang",
  wire: chatWire,
  lists: ({ owned_by }) => owned_by === "sglang",
  async identify(survey) {
    // Its health check generates a token and takes a second, which is too slow for every reconnect.
    if (!survey.wasUp) await survey.getBeside("/health");
    // An adapter is asked for as base:adapter, and listed under its own name.
    const models = await survey.models();
    const adapter = models.find(({ id, parent }) => `${parent}:${id}` === survey.model);
    const listed = await listedModel(survey, adapter?.parent);
    if (!listed) return undefined;
    // The list gives only the served name, which stays when the weights are swapped.
    const told = (await survey.getBeside("/model_info")) ?? (await survey.getBeside("/get_model_info"));
    const { model_path: path = listed.id, weight_version: version = "default" } =
      modelInfoSchema.safeParse(told).data ?? {};
    const base = version === "default" ? path : `${path} (version ${version})`;
    return { serves: adapter ? `${base} + ${adapter.root ?? adapter.id}` : base, contextTokens: listed.max_model_len };
  },
  async inspect(survey) {
    const told = (await survey.getBeside("/server_info")) ?? (await survey.getBeside("/get_server_info"));
    const message =
      "SGLang applies the checkpoint's own sampling defaults, such as a repetition penalty. " +
      "For plain greedy decoding, start it with --sampling-defaults openai.";
    return { warnings: takesModelDefaults.safeParse(told).success ? [{ reason: "SAMPLING_DEFAULTS", message }] : [] };
  },
  fields: ({ generation }) => ({ ...chatFields(generation), ...templateFields(generation) }),
  deliveries: ["images", "mp4"],
  thinking: "template",
  optionProbabilities: true,
  errors: [
    {
      status: 400,
      says: /exceeds limit/,
      reason: "TOO_MANY_IMAGES",
      remedy: `raise SGLang's --limit-mm-data-per-request, or ${SEND_FEWER}`,
    },
    ...commonErrors(remedies),
  ],
  remedies,
  ignoresTimes: (proposal) =>
    isNamed(QWEN_2_5, proposal) && "SGLang tells Qwen2.5-VL that every video has 24 frames a second",
  cautions: (proposal) => [proposal.generation.delivery === "mp4" && !isNamed(QWEN, proposal) && MAY_RESAMPLE],
};
