import * as z from "zod";
import type { Fields } from "../../../../core/evaluation/serving/extra-body.ts";
import type { Generation } from "../../../../protos/types.ts";
import { ADD_CREDIT, CHANGE_THE_SETTING, NAME_THE_MODEL } from "../faults.ts";
import { someCount } from "../json.ts";
import { PLAIN_REMEDIES, type Profile, SEND_LESS } from "../profile.ts";
import { messagesWire } from "../wires/messages.ts";

/** Pixels per side. Some models accept more. */
const SURELY_UNSHRUNK = 1568;

/** Claude 4.5 and earlier refuse adaptive thinking, and take a budget of tokens. */
const BUDGETED_THINKING = /claude-(3|[a-z]+-4([-.][0-5])?(?![-.]?\d{1,2}\b))/;
const SMALLEST_BUDGET = 1024;

function thinkingOf({ thinking, maxTokens }: Generation, model: string): Fields | undefined {
  if (thinking !== "on") return thinking && { type: "disabled" };
  if (!BUDGETED_THINKING.test(model)) return { type: "adaptive" };
  // A quarter of the tokens is kept for the answer.
  return { type: "enabled", budget_tokens: Math.max(SMALLEST_BUDGET, Math.floor(0.75 * maxTokens)) };
}

const modelSchema = z.object({ id: z.string(), max_input_tokens: someCount });

export const anthropic: Profile = {
  name: "anthropic",
  title: "Anthropic's API",
  wire: messagesWire,
  host: /^api\.anthropic\.com$/,
  async identify(survey) {
    // It resolves an alias to the model behind it.
    const { data } = modelSchema.safeParse(await survey.get(`/models/${encodeURIComponent(survey.model)}`));
    return data && { serves: data.id, contextTokens: data.max_input_tokens || undefined };
  },
  fields: ({ generation }, model) => ({ max_tokens: generation.maxTokens, thinking: thinkingOf(generation, model) }),
  deliveries: ["images"],
  thinking: "api",
  limits: ({ contextTokens }) => ({
    images: contextTokens !== undefined && contextTokens <= 200_000 ? 100 : 600,
    requestBytes: 32e6,
    imageBytes: 5 * 1024 * 1024,
    longestSide: (images) => (images > 20 ? 2000 : 8000),
  }),
  errors: [
    {
      status: [400, 429],
      says: /spend_limit_reached|credit balance is too low|API usage limits/,
      reason: "QUOTA_SPENT",
      remedy: ADD_CREDIT,
    },
    { status: 400, says: /prompt is too long/, reason: "CONTEXT_OVERFLOW", remedy: PLAIN_REMEDIES.smallContext },
    { status: 400, says: /too many images|too much media/i, reason: "TOO_MANY_IMAGES", remedy: SEND_LESS },
    {
      status: 400,
      says: /greater than .?thinking\.budget_tokens/,
      reason: "SETTING_REFUSED",
      remedy: `raise --max-tokens above ${SMALLEST_BUDGET}, which is the least that this model thinks with`,
    },
    {
      status: 400,
      says: /thinking|max_tokens|temperature|Extra inputs/,
      reason: "SETTING_REFUSED",
      remedy: CHANGE_THE_SETTING,
    },
    { status: 404, says: /"model: /, reason: "MODEL_UNKNOWN", remedy: NAME_THE_MODEL },
  ],
  remedies: PLAIN_REMEDIES,
  cautions: ({ largestTrial: { frameWidth, frameHeight } }) => [
    {
      reason: "TEMPERATURE_UNSET",
      message: "Anthropic's API takes no temperature, so its replies are sampled, and vary.",
    },
    Math.max(frameWidth, frameHeight) > SURELY_UNSHRUNK && {
      reason: "FRAMES_SHRUNK",
      message: `Anthropic's API may shrink frames of over ${SURELY_UNSHRUNK} pixels a side.`,
    },
  ],
};
