import * as z from "zod";
import { LIKELIEST_TOKENS } from "../../../../core/scoring/answers/letter-probabilities.ts";
import { CHANGE_THE_SETTING, CHECK_THE_KEY, NAME_THE_MODEL } from "../faults.ts";
import { someCount, someText } from "../json.ts";
import { PLAIN_REMEDIES, type Profile } from "../profile.ts";
import { generateContentWire, modelPath } from "../wires/generate-content.ts";

const THINKING = { on: { thinkingBudget: -1, includeThoughts: true }, off: { thinkingBudget: 0 } };

const modelSchema = z.object({ name: z.string(), version: someText, inputTokenLimit: someCount });

export const gemini: Profile = {
  name: "gemini",
  title: "The Gemini API",
  wire: generateContentWire,
  host: /^generativelanguage\.googleapis\.com$/,
  async identify(survey) {
    const { data } = modelSchema.safeParse(await survey.get(modelPath(survey.model)));
    if (!data) return undefined;
    const { name, version, inputTokenLimit } = data;
    return { serves: version ? `${name} (version ${version})` : name, contextTokens: inputTokenLimit };
  },
  fields: ({ generation: { temperature, maxTokens, thinking, optionProbabilities } }) => ({
    generationConfig: {
      temperature,
      maxOutputTokens: maxTokens,
      thinkingConfig: thinking && THINKING[thinking],
      ...(optionProbabilities && { responseLogprobs: true, logprobs: LIKELIEST_TOKENS }),
    },
  }),
  deliveries: ["images", "mp4"],
  thinking: "api",
  optionProbabilities: true,
  limits: () => ({ images: 3600, requestBytes: 20e6 }),
  errors: [
    // A spent daily quota comes with a retry delay as short as that of a per-minute quota.
    {
      status: 429,
      says: /"quotaId":\s*"[^"]*PerDay/,
      reason: "QUOTA_SPENT",
      remedy: "raise the daily quota or wait for the next day, then run the evaluation again to resume it",
    },
    { status: 400, says: /API_KEY_INVALID|API key (not valid|expired)/, reason: "KEY_REFUSED", remedy: CHECK_THE_KEY },
    {
      status: 400,
      says: /exceeds the maximum number of tokens/,
      reason: "CONTEXT_OVERFLOW",
      remedy: PLAIN_REMEDIES.smallContext,
    },
    {
      status: 400,
      says: /logprobs|thinking|Unknown name/i,
      reason: "SETTING_REFUSED",
      remedy: CHANGE_THE_SETTING,
    },
    { status: 404, says: /models\/.{0,200}(not found|no longer)/, reason: "MODEL_UNKNOWN", remedy: NAME_THE_MODEL },
    { status: 503, says: /overloaded|high demand/, kind: "busy", reason: "OVERLOADED" },
  ],
  remedies: PLAIN_REMEDIES,
  cautions: ({ server, generation }) => [
    generation.thinking === "off" &&
      !/gemini-[12]\b/.test(server.serves) && {
        reason: "THINKING_UNCONFIRMED",
        message: "Gemini 3 and later may think a little even with --thinking off.",
      },
  ],
};
