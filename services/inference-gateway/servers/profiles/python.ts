import { PLAIN_REMEDIES, type Profile } from "../profile.ts";
import { chatFields, chatWire } from "../wires/chat.ts";
import { openaiCompatible } from "./openai-compatible.ts";

/** A function that our Python package serves. */
export const python: Profile = {
  name: "python",
  title: "A Python function",
  wire: {
    ...chatWire,
    // Its probabilities cost nothing more, so they are kept unasked.
    readReply: (json, request) =>
      chatWire.readReply(json, { ...request, generation: { ...request.generation, optionProbabilities: true } }),
  },
  lists: ({ owned_by }) => owned_by === "framegauge-python",
  identify: openaiCompatible.identify,
  fields: ({ generation, frameTimes }) => ({ ...chatFields(generation), frame_times: frameTimes }),
  deliveries: ["images"],
  optionProbabilities: true,
  takesFrameTimes: true,
  isDirect: true,
  errors: [{ status: 422, says: /"function_failed"/, kind: "rejected", reason: "FUNCTION_FAILED", isShownWhole: true }],
  remedies: PLAIN_REMEDIES,
};
