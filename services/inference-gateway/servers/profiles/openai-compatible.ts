import { ADD_CREDIT, type ErrorRule, NAME_THE_MODEL } from "../faults.ts";
import { PLAIN_REMEDIES, type Profile, type Remedies, SEND_FEWER } from "../profile.ts";
import { listedModel } from "../survey.ts";
import { MAY_RESAMPLE } from "../video-models.ts";
import { chatFields, chatWire } from "../wires/chat.ts";

/** The error messages that most servers of this protocol use, and that a proxy passes on from its server. */
export function commonErrors({ smallContext, noImages }: Remedies): ErrorRule[] {
  return [
    // This error echoes the request, which may contain any of the phrases below.
    { status: [400, 422], says: /validation error/, kind: "rejected", reason: "REQUEST_INVALID" },
    {
      status: 400,
      says: /context[ _]length|maximum (model|allowed) length|context[ _]size|context window|greater than max_model_len|prompt is too long/i,
      reason: "CONTEXT_OVERFLOW",
      remedy: smallContext,
    },
    {
      status: 400,
      says: /At most \d+ (image|video)\(s\)|too many images|maximum number of images/i,
      reason: "TOO_MANY_IMAGES",
      remedy: `raise the server's limit, or ${SEND_FEWER}`,
    },
    {
      status: 400,
      says: /Unsupported parameter: 'max_tokens'/,
      reason: "SETTING_REFUSED",
      remedy: "name the API behind this endpoint, with --profile openai or --profile azure",
    },
    {
      status: [400, 500],
      says: /image input is not supported|not a multimodal model/,
      reason: "IMAGES_UNSUPPORTED",
      remedy: noImages,
    },
    {
      status: [400, 404],
      says: /model_not_found|model\b.{0,300}(does not exist|not found)/i,
      reason: "MODEL_UNKNOWN",
      remedy: NAME_THE_MODEL,
    },
    // DashScope gives its per-minute throttle the code of a spent quota.
    { status: 429, says: /#token-limit/, kind: "busy", reason: "RATE_LIMITED" },
    {
      status: 429,
      says: /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded/,
      reason: "QUOTA_SPENT",
      remedy: ADD_CREDIT,
    },
    { status: 503, says: /queue|currently busy|backlog limit/i, kind: "busy", reason: "OVERLOADED" },
    { status: 503, says: /loading/i, kind: "away", reason: "LOADING" },
  ];
}

export const openaiCompatible: Profile = {
  name: "openai-compatible",
  title: "A plain OpenAI-compatible server",
  wire: chatWire,
  async identify(survey) {
    const listed = await listedModel(survey);
    return listed && { serves: listed.root ?? listed.id, contextTokens: listed.max_model_len };
  },
  fields: ({ generation }) => chatFields(generation),
  deliveries: ["images", "mp4"],
  optionProbabilities: true,
  errors: commonErrors(PLAIN_REMEDIES),
  remedies: PLAIN_REMEDIES,
  cautions: ({ generation }) => [generation.delivery === "mp4" && MAY_RESAMPLE],
};
