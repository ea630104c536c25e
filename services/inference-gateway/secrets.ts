import type { ResolvedServing } from "../../core/serving.ts";
import type { Environment } from "../../platform/config.ts";
import { type MayUse, secretReader } from "../../platform/secrets.ts";
import { DEFAULT_TEAM } from "../../platform/service.ts";

/** Used for the default team's checkpoints that name no variable of their own. */
export const DEFAULT_KEY_VARIABLE = "FRAMEGAUGE_MODEL_API_KEY";

/** Shorter values, such as vLLM's customary "EMPTY", protect nothing and could be part of an honest answer. */
const SHORTEST_REDACTED = 6;

/** The values behind a checkpoint's references. They live in the gateway's memory alone. */
export interface Credentials {
  apiKey?: string;
  /** The checkpoint's extra headers, plain and secret. */
  headers: Record<string, string>;
  /** Takes the secrets out of what a server sends back, since servers echo their input. */
  redact(text: string): string;
}

export type Secrets = (team: string, serving: ResolvedServing) => Credentials;

export function environmentSecrets(environment: Environment, mayUse: MayUse): Secrets {
  // The default key needs no listing, but one that is listed keeps to its hosts.
  const maySend: MayUse = (team, variable, url) =>
    mayUse(team, variable) ? mayUse(team, variable, url) : team === DEFAULT_TEAM && variable === DEFAULT_KEY_VARIABLE;
  const read = secretReader(environment, maySend, { service: "the gateway", reason: "API_KEY_UNUSABLE" });

  return (team, { endpoints, apiKeyEnv, headers, headerEnvs }) => {
    const urls = endpoints.map((endpoint) => new URL(endpoint));
    const hasDefault =
      team === DEFAULT_TEAM &&
      environment[DEFAULT_KEY_VARIABLE]?.trim() &&
      urls.every((url) => maySend(team, DEFAULT_KEY_VARIABLE, url));
    const keyVariable = apiKeyEnv ?? (hasDefault ? DEFAULT_KEY_VARIABLE : undefined);
    const apiKey = keyVariable && read(team, keyVariable, urls);
    const secretHeaders = Object.entries(headerEnvs).map(
      ([name, variable]) => [name, read(team, variable, urls)] as const,
    );
    return {
      apiKey,
      headers: { ...headers, ...Object.fromEntries(secretHeaders) },
      redact: redactor([apiKey ?? "", ...secretHeaders.map(([, value]) => value)]),
    };
  };
}

export function redactor(secrets: string[]): (text: string) => string {
  const spellings = secrets.flatMap(spellingsOf).filter((spelling) => spelling.length >= SHORTEST_REDACTED);
  return (text) => spellings.reduce((rest, spelling) => rest.replaceAll(spelling, "[secret]"), text);
}

/** As it is, without its scheme, and as JSON and URLs write it. */
function spellingsOf(value: string): string[] {
  const secret = value.replace(/^(bearer|basic) +/i, "");
  const inJson = JSON.stringify(secret).slice(1, -1);
  return [...new Set([inJson, inJson.replaceAll("/", "\\/"), secret, encodeURIComponent(secret)])];
}
