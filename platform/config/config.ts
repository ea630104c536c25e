import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { messageOf, refuseProblems } from "../../core/base/errors.ts";
import { GIBIBYTE } from "../../core/base/limits.ts";
import { parseHostPattern } from "../../core/base/network/host-pattern.ts";
import { parseOrRefuse } from "../../core/base/parse.ts";
import { DEFAULT_TEAM } from "./service-names.ts";

const text = z.string().trim();
const list = text.transform((entries) => entries.split(",").flatMap((entry) => entry.trim() || []));
const count = z.coerce.number().int().min(1);
const milliseconds = z.coerce
  .number()
  .positive()
  .transform((seconds) => Math.round(seconds * 1000));
const gibibytes = z.coerce
  .number()
  .min(0)
  .transform((size) => Math.round(size * GIBIBYTE));
const token = text.regex(
  /^[\x21-\x7e]{16,}$/,
  "must be 16 or more characters without spaces; try `openssl rand -hex 32`",
);

const fileContent = text.transform((path, context) => {
  try {
    return readFileSync(path);
  } catch (error) {
    context.addIssue({ code: "custom", message: messageOf(error) });
    return z.NEVER;
  }
});

/** `team:value`, or a bare value for the default team. */
const grants = list.transform((entries) =>
  entries.map((entry) => {
    const [, team = DEFAULT_TEAM, value = entry] = /^([^:/]+):(?!\/\/)(.+)$/.exec(entry) ?? [];
    return { team, value };
  }),
);

const hostPattern = text.transform((entry, context) => {
  const pattern = parseHostPattern(entry);
  const forms = "https://api.example.com, http://*.gpus.internal:8000, http://10.2.0.0/16:* or *";
  if (!pattern) context.addIssue({ code: "custom", message: `must name a host, without a path: ${forms}` });
  return pattern ?? z.NEVER;
});
const hostGrants = grants.pipe(z.array(z.object({ team: z.string(), value: hostPattern })));

/** `VARIABLE@host`, or a bare variable for any host that the team may name. */
const secretGrant = text
  .transform((entry) => ({ variable: entry.replace(/@.*/, ""), host: /@(.*)/.exec(entry)?.[1] ?? "*" }))
  .pipe(z.object({ variable: z.string(), host: hostPattern }));

/** No test can prove that a key is random, but this check rejects keys that clearly are not. */
function isStrongKey(key: string): boolean {
  const repeatsItself = /^(.+)\1+$/.test(key);
  return /^[\x21-\x7e]{32,}$/.test(key) && new Set(key).size >= 8 && !repeatsItself;
}

/** The operator's variables, without FRAMEGAUGE_. Seconds come out as milliseconds, GiB as bytes, and files as their content. */
const variables = z.object({
  LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  LEASE_SECONDS: milliseconds.default(15_000),
  DRAIN_SECONDS: milliseconds.default(25_000),
  SECRETS: grants.pipe(z.array(z.object({ team: z.string(), value: secretGrant }))).default([]),
  ENDPOINT_HOSTS: hostGrants.optional(),
  WEBHOOK_HOSTS: hostGrants.optional(),
  MAX_REQUESTS_PER_SECOND: count.default(1000),
  MAX_BAD_KEYS_PER_SECOND: count.default(10),
  MAX_OPEN_STREAMS: count.default(1000),
  MAX_RUNNING_EVALUATIONS: count.default(1000),
  MAX_UPLOAD_GIB: gibibytes.prefault(64),
  MAX_TEAM_UPLOADS_GIB: gibibytes.prefault(4096),
  WEBHOOK_TIMEOUT_SECONDS: milliseconds.default(15_000),
  WEBHOOK_RETRY_SECONDS: list
    .transform((entries): unknown[] => entries)
    .pipe(z.array(milliseconds))
    .prefault("5,30,120,600,1800,7200,21600,43200"),
  BOOTSTRAP_KEYS: grants
    .refine(
      (keys) => keys.every(({ value }) => isStrongKey(value)),
      "holds a weak key. Each needs 32 or more random characters without spaces; try `openssl rand -hex 32`",
    )
    .default([]),
  DATASET_ROOTS: grants
    .refine((roots) => roots.every(({ value }) => isAbsolute(value)), "must be a list of team:/absolute/folder")
    .default([]),
  LAUNCHERS_FILE: text.optional(),
  METRICS_TOKEN: token.optional(),
  TLS_CERT_FILE: fileContent.optional(),
  TLS_KEY_FILE: fileContent.optional(),
  TLS_CA_FILE: fileContent.optional(),
  BLOBS: text.optional(),
  S3_ENDPOINT: z.url().optional(),
  S3_PATH_STYLE: z.stringbool().optional(),

  DATABASE_URL: text.regex(/^postgres(ql)?:\/\//, "must start with postgres://").optional(),
  KAFKA_BROKERS: list.optional(),
  KAFKA_TOPIC_PREFIX: text.regex(/^[\w.-]{1,100}$/).default("framegauge"),
  KAFKA_PARTITIONS: count.default(6),
  KAFKA_REPLICATION: count.optional(),
  KAFKA_SESSION_SECONDS: milliseconds.default(15_000),
  KAFKA_TLS: z.stringbool().default(false),
  KAFKA_CA_FILE: fileContent.optional(),
  KAFKA_CERT_FILE: fileContent.optional(),
  KAFKA_KEY_FILE: fileContent.optional(),
  KAFKA_SASL_MECHANISM: text
    .toLowerCase()
    .pipe(z.enum(["plain", "scram-sha-256", "scram-sha-512"]))
    .optional(),
  KAFKA_SASL_USERNAME: text.optional(),
  KAFKA_SASL_PASSWORD: z.string().optional(),
  INTERNAL_PORT: z.coerce.number().int().min(0).max(65_535).default(7402),
  INTERNAL_TOKEN: token.optional(),
  CONTEXT_BUILDER_ADDRESS: text.optional(),
  INFERENCE_GATEWAY_ADDRESS: text.optional(),
  SCORER_ADDRESS: text.optional(),
  REPORTING_ADDRESS: text.optional(),
});

export type Config = z.output<typeof variables>;
export type Environment = Record<string, string | undefined>;

/** A variable on the left is of no use, or unsafe, without those on the right. */
const NEEDS: [keyof Config, (keyof Config)[]][] = [
  ["KAFKA_BROKERS", ["DATABASE_URL"]],
  ["TLS_CERT_FILE", ["TLS_KEY_FILE"]],
  ["TLS_KEY_FILE", ["TLS_CERT_FILE"]],
  ["TLS_CA_FILE", ["TLS_CERT_FILE"]],
  ["KAFKA_CA_FILE", ["KAFKA_TLS"]],
  ["KAFKA_CERT_FILE", ["KAFKA_TLS", "KAFKA_KEY_FILE"]],
  ["KAFKA_SASL_MECHANISM", ["KAFKA_SASL_USERNAME", "KAFKA_SASL_PASSWORD"]],
  ["KAFKA_SASL_USERNAME", ["KAFKA_SASL_MECHANISM"]],
];

export const CONFIG_VARIABLES: string[] = Object.keys(variables.shape).map((name) => `FRAMEGAUGE_${name}`);

export function readConfig(environment: Environment): Config {
  const given = Object.keys(variables.shape).map((name) => [name, environment[`FRAMEGAUGE_${name}`] || undefined]);
  const config = parseOrRefuse(variables, Object.fromEntries(given), "CONFIG_INVALID", "the FRAMEGAUGE_* variables");
  for (const [name, needed] of NEEDS) if (config[name]) requireVariables(config, needed, `with FRAMEGAUGE_${name}`);
  return config;
}

export function requireVariables<Name extends keyof Config>(
  config: Config,
  names: Name[],
  when: string,
): asserts config is Config & Required<Pick<Config, Name>> {
  const missing = names.filter((name) => !config[name]);
  const problems = missing.map((name) => ({ field: `FRAMEGAUGE_${name}`, message: `is required ${when}` }));
  refuseProblems("CONFIG_INVALID", "the FRAMEGAUGE_* variables", problems);
}
