import type { Profile } from "../profile.ts";
import { chatWire } from "../wires/chat.ts";
import { openai } from "./openai.ts";

/** A Microsoft Entra token is a JWT, and any other secret is a resource's key. */
const ENTRA_TOKEN = /^eyJ[\w-]+\.[\w-]+\./;

export const azure: Profile = {
  ...openai,
  name: "azure",
  title: "Azure OpenAI",
  wire: {
    ...chatWire,
    headers: (apiKey) => (apiKey && !ENTRA_TOKEN.test(apiKey) ? { "api-key": apiKey } : chatWire.headers(apiKey)),
  },
  host: /\.(openai|cognitiveservices)\.azure\.(com|us|cn)$/,
  path: /\/openai\/deployments\/[^/]+$/,
  cachedAs: "openai-compatible",
  lists: ({ lifecycle_status: status }) => status !== undefined,
  // It lists base models, and a request names a deployment.
  identify: async () => undefined,
  limits: () => ({ images: 50 }),
};
