// Which of the gateway's variables may reach a launched server, and which of a server's output may reach a user.
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../../../platform/config/config.ts";
import { redactor } from "../servers/secrets.ts";
import type { Definition, DefinitionOf } from "./definitions.ts";
import { fill } from "./launcher.ts";

const INHERITED = [
  "PATH",
  "HOME",
  "USER",
  "LOGNAME",
  "LANG",
  "TZ",
  "TMPDIR",
  "LD_LIBRARY_PATH",
  "SLURM_CONF",
  "SLURM_CONF_SERVER",
];
const SECRET_NAME = /token|secret|password|credential|_keys?$|database_url/i;
/** For secrets that the gateway never held, such as those of a pod. */
const SECRET_SHAPES = [
  /(:\/\/[^\s:/@]*:)[^\s@]+(?=@)/g,
  /(\bbearer +)[\w.~+/=-]{6,}/gi,
  /((?:api[-_]?key|access[-_]key|[-_]token|secret|password)["']?(?: *[=:] *\[?["']?))[^\s"',\]]{6,}/gi,
  /(--(?:api-key|hf-token) +)\S+/g,
  /(\b)(?:hf_|sk-)[\w-]{20,}/g,
];
const SHOWN_LINES = 40;
const SHOWN_CHARACTERS = 4000;

export function programEnvironment(
  { env, passEnv }: DefinitionOf<"process" | "command">,
  environment: Environment,
  values: Record<string, string>,
): Environment {
  return Object.fromEntries([
    ...[...INHERITED, ...passEnv].map((name) => [name, environment[name]]),
    ...Object.entries(env).map(([name, template]) => [name, fill(template, values)]),
  ]);
}

export function namedVariables(definition: Definition): string[] {
  return [
    ...("passEnv" in definition ? definition.passEnv : []),
    ...(definition.apiKeyEnv ? [definition.apiKeyEnv] : []),
  ];
}

/** Takes out the values of the variables that a definition names, and of all that are named like secrets. */
export function knownSecretsRedactor(definition: Definition, environment: Environment): (text: string) => string {
  const named = namedVariables(definition);
  const all = [...Object.entries(environment), ...Object.entries("env" in definition ? definition.env : {})];
  const values = all.flatMap(([name, value = ""]) =>
    named.includes(name) || SECRET_NAME.test(name) ? value.trim() : [],
  );
  return redactor(values.sort((a, b) => b.length - a.length));
}

/** The end of a text, safe to show. It is redacted before it is cut, since a cut secret would not be recognised. */
export function excerpt(text: string, redactKnown: (text: string) => string): string {
  const plain = stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
  const safe = SECRET_SHAPES.reduce((rest, shape) => rest.replace(shape, "$1[secret]"), redactKnown(plain));
  return safe.trim().split("\n").slice(-SHOWN_LINES).join("\n").slice(-SHOWN_CHARACTERS);
}
