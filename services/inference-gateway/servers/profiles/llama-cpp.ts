import * as z from "zod";
import { lenient, someCount, someText } from "../json.ts";
import { PLAIN_REMEDIES, type Profile, type Remedies, SEND_LESS } from "../profile.ts";
import { listedModel } from "../survey.ts";
import { chatFields, chatWire, templateFields } from "../wires/chat.ts";
import { commonErrors } from "./openai-compatible.ts";

const remedies: Remedies = {
  ...PLAIN_REMEDIES,
  droppedFrames: "start llama-server with a larger -c, and without --context-shift",
  smallContext: `start llama-server with a larger -c or fewer slots (-np), or ${SEND_LESS}`,
  noImages: "start llama-server with the model's projector: --mmproj FILE",
};

const propsSchema = z.object({
  model_path: someText,
  default_generation_settings: lenient(z.object({ n_ctx: someCount })),
});

export const llamaCpp: Profile = {
  name: "llama-cpp",
  title: "llama.cpp",
  wire: chatWire,
  lists: ({ owned_by }) => owned_by === "llamacpp",
  async identify(survey) {
    await survey.getBeside("/health");
    const listed = await listedModel(survey);
    if (!listed) return undefined;
    const props = propsSchema.safeParse(await survey.getBeside(`/props?model=${encodeURIComponent(listed.id)}`)).data;
    // A router, which gives each model a status, need not know a size before it has loaded the model.
    const size = listed.meta && !listed.status ? ` (${listed.meta.size} bytes)` : "";
    return {
      serves: (props?.model_path ?? listed.id) + size,
      contextTokens: props?.default_generation_settings?.n_ctx || undefined,
    };
  },
  fields: ({ generation }) => ({ ...chatFields(generation), ...templateFields(generation) }),
  // It would cut a file back into images, at a rate of its own.
  deliveries: ["images"],
  thinking: "template",
  optionProbabilities: true,
  errors: commonErrors(remedies),
  remedies,
};
