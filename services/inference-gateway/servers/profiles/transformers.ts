import { CHANGE_THE_SETTING, NAME_THE_MODEL } from "../faults.ts";
import { longestVideo } from "../model-server.ts";
import { PLAIN_REMEDIES, type Profile, type Remedies, SEND_LESS } from "../profile.ts";
import { MAY_RESAMPLE } from "../video-models.ts";
import { chatFields, chatWire, templateFields } from "../wires/chat.ts";
import { commonErrors } from "./openai-compatible.ts";

const remedies: Remedies = {
  ...PLAIN_REMEDIES,
  droppedFrames: "use --delivery images, which the model's processor does not sample",
  smallContext: `start transformers serve with a larger --max-model-len, or ${SEND_LESS}`,
};

export const transformers: Profile = {
  name: "transformers",
  title: "transformers serve",
  wire: chatWire,
  // It does not name itself, but gives each model a status, and as its owner "local" or the start of its name.
  lists: ({ id, owned_by: owner = "", status }) => status !== undefined && (owner === "local" || id.startsWith(owner)),
  async identify(survey) {
    await survey.getBeside("/health");
    // It loads a model on demand, so one that it does not list may yet be served.
    return (await survey.models()).some(({ id }) => id === survey.model) ? { serves: survey.model } : undefined;
  },
  fields(request) {
    const frames = longestVideo(request);
    return {
      ...chatFields(request.generation),
      ...templateFields(request.generation, frames ? { num_frames: frames } : {}),
    };
  },
  deliveries: ["images", "mp4"],
  thinking: "template",
  errors: [
    { status: 400, says: /pinned to/, reason: "MODEL_UNKNOWN", remedy: NAME_THE_MODEL },
    { status: 400, says: /the model takes at most/, reason: "CONTEXT_OVERFLOW", remedy: remedies.smallContext },
    { status: 422, says: /Unexpected (fields|keys)/, reason: "SETTING_REFUSED", remedy: CHANGE_THE_SETTING },
    ...commonErrors(remedies),
  ],
  remedies,
  cautions: ({ generation }) => [generation.delivery === "mp4" && MAY_RESAMPLE],
};
