import * as z from "zod";
import type { Generation } from "../../../../protos/types.ts";
import { CHANGE_THE_SETTING, NAME_THE_MODEL } from "../faults.ts";
import { PLAIN_REMEDIES, type Profile, SEND_LESS } from "../profile.ts";
import { chatFields, chatWire, reasoningEffort } from "../wires/chat.ts";
import { commonErrors } from "./openai-compatible.ts";

const REASONING_MODELS = /^(ft:)?(o\d|gpt-[5-9])/;

/** A model that reasons refuses any temperature but its own. */
function takesTemperature(model: string, { thinking }: Generation): boolean {
  return thinking ? thinking === "off" : !REASONING_MODELS.test(model);
}

const modelSchema = z.object({ id: z.string() });

export const openai: Profile = {
  name: "openai",
  title: "OpenAI's API",
  wire: chatWire,
  host: /(^|\.)api\.openai\.com$/,
  async identify(survey) {
    const { data } = modelSchema.safeParse(await survey.get(`/models/${encodeURIComponent(survey.model)}`));
    return data && { serves: data.id };
  },
  fields: ({ generation }, model) => ({
    ...chatFields(generation),
    ...reasoningEffort(generation),
    temperature: takesTemperature(model, generation) ? generation.temperature : undefined,
    max_tokens: undefined,
    max_completion_tokens: generation.maxTokens,
  }),
  deliveries: ["images"],
  thinking: "api",
  optionProbabilities: true,
  limits: () => ({ images: 1500, requestBytes: 512e6 }),
  errors: [
    // A key may be allowed to call a model and not to look it up.
    { status: [401, 403], says: /api\.model\.read/, kind: "rejected", reason: "HTTP_ERROR" },
    {
      status: [400, 403],
      says: /unsupported_(parameter|value)|unknown_parameter|Unrecognized request argument|logprobs|max_tokens/,
      reason: "SETTING_REFUSED",
      remedy: CHANGE_THE_SETTING,
    },
    { status: 400, says: /image_url is only supported/, reason: "IMAGES_UNSUPPORTED", remedy: PLAIN_REMEDIES.noImages },
    // One request is over the account's tokens for a whole minute, so no wait would help.
    { status: 429, says: /Request too large/, reason: "REQUEST_TOO_LARGE", remedy: SEND_LESS },
    { status: 404, says: /DeploymentNotFound/, reason: "MODEL_UNKNOWN", remedy: NAME_THE_MODEL },
    ...commonErrors(PLAIN_REMEDIES),
  ],
  remedies: PLAIN_REMEDIES,
  cautions: ({ servedModel, generation }) => [
    !takesTemperature(servedModel, generation) && {
      reason: "TEMPERATURE_UNSET",
      message: "This model takes no temperature while it may reason, so its replies are sampled, and vary.",
    },
  ],
};
