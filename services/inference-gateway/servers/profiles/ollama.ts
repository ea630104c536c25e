import * as z from "zod";
import { PLAIN_REMEDIES, type Profile, type Remedies } from "../profile.ts";
import { listedModel } from "../survey.ts";
import { chatFields, chatWire, reasoningEffort } from "../wires/chat.ts";
import { commonErrors } from "./openai-compatible.ts";

const LEAVE = "serve the model with llama-server or vLLM";
const ENLARGE = `start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or ${LEAVE}`;

const remedies: Remedies = { ...PLAIN_REMEDIES, droppedFrames: ENLARGE, movedMedia: LEAVE, smallContext: ENLARGE };

const tagsSchema = z.object({ models: z.array(z.object({ name: z.string(), digest: z.string() })) });

export const ollama: Profile = {
  name: "ollama",
  title: "Ollama",
  wire: chatWire,
  // Each of its names has a tag, and the owner is the name's namespace.
  lists: ({ id, owned_by: owner }) => id.includes(":") && (owner === "library" || id.includes(`${owner}/`)),
  async identify(survey) {
    const listed = await listedModel(survey, survey.model.includes(":") ? survey.model : `${survey.model}:latest`);
    if (!listed) return undefined;
    const tags = tagsSchema.safeParse(await survey.getBeside("/api/tags")).data;
    const digest = tags?.models.find(({ name }) => name === listed.id)?.digest;
    return { serves: digest ? `${listed.id} (${digest.slice(0, 12)})` : listed.id };
  },
  fields: ({ generation }) => ({ ...chatFields(generation), ...reasoningEffort(generation) }),
  deliveries: ["images"],
  thinking: "api",
  optionProbabilities: true,
  errors: commonErrors(remedies),
  remedies,
  cautions: () => [
    {
      reason: "SERVER_UNSAFE",
      message: `Ollama makes each frame a message of its own, which no model was trained on. To be sure of the curve, ${LEAVE}.`,
    },
  ],
};
