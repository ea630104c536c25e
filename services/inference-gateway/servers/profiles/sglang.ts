import { z } from "zod";
import { someText } from "../json.ts";
import { PLAIN_REMEDIES, type Profile, type Remedies, SEND_FEWER, SEND_LESS } from "../profile.ts";
import { listedModel } from "../survey.ts";
import { MAY_RESAMPLE, qwenResampling } from "../video-models.ts";
import { chatFields, chatWire, templateFields } from "../wires/chat.ts";
import { commonErrors } from "./openai-compatible.ts";

const TEMPLATE = "start SGLang with a --chat-template that loops over a message's parts";

const remedies: Remedies = {
  ...PLAIN_REMEDIES,
  droppedFrames: `${TEMPLATE}; for an MP4, set its sampling with --mm-process-config`,
  movedMedia: TEMPLATE,
  smallContext: `start SGLang with a larger --context-length, or ${SEND_LESS}`,
};

const modelInfoSchema = z.object({ model_path: z.string(), weight_version: someText });

export const sglang: Profile = {
  name: "sglang",
  title: "SGLang",
  wire: chatWire,
  lists: ({ owned_by }) => owned_by === "sglang",
  async identify(survey) {
    // Its health check generates a token and takes a second, which is too dear for every reconnect.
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
  cautions: (proposal) => [proposal.generation.delivery === "mp4" && (qwenResampling(proposal) ?? MAY_RESAMPLE)],
};
