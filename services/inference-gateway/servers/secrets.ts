import type { ResolvedServing } from "../../../core/evaluation/serving/serving.ts";
import type { Environment } from "../../../platform/config/config.ts";
import { type MayUse, secretReader } from "../../../platform/config/secrets.ts";
import { DEFAULT_TEAM } from "../../../platform/config/service-names.ts";

/** For the default team's evaluated checkpoints that name no variable of their own. */
export const DEFAULT_KEY_VARIABLE = "FRAMEGAUGE_MODEL_API_KEY";

const ROLE_ADVICE = `name its variable with the role's own flag, such as --judge-api-key-env, since ${DEFAULT_KEY_VARIABLE} goes to the evaluated model alone`;
const ORIGIN_ADVICE = `the key in ${DEFAULT_KEY_VARIABLE} was not given for this server. Give it with \`run --endpoint\`, or use --api-key-env`;

/** Shorter values, such as vLLM's customary "EMPTY", protect nothing and could be part of a normal answer. */
const SHORTEST_REDACTED = 6;

/** The values behind a checkpoint's references. They live in the gateway's memory alone. */
export interface Credentials {
  apiKey?: string;
  /** Advice for when the server wants a key and got none, if setting the default key is not the fix. */
  keyAdvice?: string;
  /** The checkpoint's extra headers, plain and secret. */
  headers: Record<string, string>;
  /** Takes the secrets out of what a server sends back, since servers echo their input. */
  redact(text: string): string;
}

export type Secrets = (team: string, serving: ResolvedServing, withoutDefaultKey?: boolean) => Credentials;

export function environmentSecrets(environment: Environment, mayUse: MayUse): Secrets {
  // The default key need not be listed, but if it is listed, it is sent only to its listed hosts.
  const maySend: MayUse = (team, variable, url) =>
    mayUse(team, variable) ? mayUse(team, variable, url) : team === DEFAULT_TEAM && variable === DEFAULT_KEY_VARIABLE;
  const read = secretReader(environment, maySend, { service: "the gateway", reason: "API_KEY_UNUSABLE" });

  return (team, { endpoints, apiKeyEnv, headers, headerEnvs }, withoutDefaultKey = false) => {
    const urls = endpoints.map((endpoint) => new URL(endpoint));
    const isSet = team === DEFAULT_TEAM && Boolean(environment[DEFAULT_KEY_VARIABLE]?.trim());
    const hasDefault = isSet && !withoutDefaultKey && urls.every((url) => maySend(team, DEFAULT_KEY_VARIABLE, url));
    const keyVariable = apiKeyEnv ?? (hasDefault ? DEFAULT_KEY_VARIABLE : undefined);
    const apiKey = keyVariable && read(team, keyVariable, urls);
    const secretHeaders = Object.entries(headerEnvs).map(
      ([name, variable]) => [name, read(team, variable, urls)] as const,
    );
    return {
      apiKey,
      keyAdvice: withoutDefaultKey ? ROLE_ADVICE : isSet ? ORIGIN_ADVICE : undefined,
      headers: { ...headers, ...Object.fromEntries(secretHeaders) },
      redact: redactor([apiKey ?? "", ...secretHeaders.map(([, value]) => value)]),
    };
  };
}

export function redactor(secrets: string[]): (text: string) => string {
  const spellings = secrets.flatMap(spellingsOf).filter((spelling) => spelling.length >= SHORTEST_REDACTED);
  return (text) => spellings.reduce((rest, spelling) => rest.replaceAll(spelling, "[secret]"), text);
}

/** The value as it is, without its scheme, and as escaped in JSON and URLs. */
function spellingsOf(value: string): string[] {
  const secret = value.replace(/^(bearer|basic) +/i, "");
  const inJson = JSON.stringify(secret).slice(1, -1);
  return [...new Set([inJson, inJson.replaceAll("/", "\\/"), secret, encodeURIComponent(secret)])];
}
