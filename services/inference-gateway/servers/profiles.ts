import type { ProfileName } from "../../../protos/types.ts";
import type { Profile } from "./profile.ts";
import { anthropic } from "./profiles/anthropic.ts";
import { azure } from "./profiles/azure.ts";
import { gemini } from "./profiles/gemini.ts";
import { llamaCpp } from "./profiles/llama-cpp.ts";
import { ollama } from "./profiles/ollama.ts";
import { openai } from "./profiles/openai.ts";
import { openaiCompatible } from "./profiles/openai-compatible.ts";
import { python } from "./profiles/python.ts";
import { sglang } from "./profiles/sglang.ts";
import { transformers } from "./profiles/transformers.ts";
import { vllm } from "./profiles/vllm.ts";
import type { ListedModel } from "./survey.ts";

/** Servers that name themselves come before servers that are recognised by the shape of their model list. */
const PROFILES: Record<ProfileName, Profile> = {
  vllm,
  sglang,
  "llama-cpp": llamaCpp,
  transformers,
  ollama,
  openai,
  anthropic,
  gemini,
  azure,
  python,
  "openai-compatible": openaiCompatible,
};

export function profileOf(name: ProfileName): Profile {
  return PROFILES[name];
}

export function profileOfHost(endpoint: string): Profile | undefined {
  const { hostname, pathname } = new URL(endpoint);
  // Google also offers OpenAI's protocol, under a path of that name.
  if (gemini.host?.test(hostname) && pathname.endsWith("/openai")) return undefined;
  return Object.values(PROFILES).find(({ host, path }) => host?.test(hostname) || path?.test(pathname));
}

/** A proxy may list the models of several servers, so the wanted model's entry decides the profile. */
export function profileOfList(models: ListedModel[], wanted: string): Profile {
  const model = models.find(({ id }) => id === wanted) ?? models[0];
  return Object.values(PROFILES).find(({ lists }) => model && lists?.(model)) ?? openaiCompatible;
}
