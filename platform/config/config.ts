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

/**
 * The operator's variables, without FRAMEGAUGE_. Seconds come out as milliseconds, GiB as bytes, and files as their
 * content. The descriptions make docs/reference/settings.md.
 */
export const VARIABLE_GROUPS = {
  "Any server": {
    LOG_LEVEL: z
      .enum(["debug", "info", "warn", "error", "silent"])
      .default("info")
      .describe("`debug`, `info`, `warn`, `error` or `silent`"),
    DRAIN_SECONDS: milliseconds.prefault(25).describe("How long model calls in flight may take to end after SIGTERM"),
    METRICS_TOKEN: token.optional().describe("The bearer token of `/metrics`, of 16 characters or more"),
    LAUNCHERS_FILE: text
      .optional()
      .describe("The file that defines launchers. Commands without `--server` read it too"),
    BLOBS: text.optional().describe("A folder or `s3://bucket/prefix` for videos and frames. Default: the data folder"),
    S3_ENDPOINT: z.url().optional().describe("The URL of an S3 server other than AWS"),
    S3_PATH_STYLE: z
      .stringbool()
      .optional()
      .describe("Whether the bucket is named in the path, and not in the host. Default: only with an endpoint"),
    TLS_CERT_FILE: fileContent.optional().describe("The certificate for HTTP and all gRPC"),
    TLS_KEY_FILE: fileContent.optional().describe("Its private key"),
    TLS_CA_FILE: fileContent.optional().describe("A private authority that signed the other services' certificates"),
    WEBHOOK_TIMEOUT_SECONDS: milliseconds.prefault(15).describe("How long a webhook's receiver may take to answer"),
    WEBHOOK_RETRY_SECONDS: list
      .transform((entries): unknown[] => entries)
      .pipe(z.array(milliseconds))
      .prefault("5,30,120,600,1800,7200,21600,43200")
      .describe("The longest wait before each further attempt. A wait is at least half of that"),
  },
  "What each team may use": {
    BOOTSTRAP_KEYS: grants
      .refine(
        (keys) => keys.every(({ value }) => isStrongKey(value)),
        "holds a weak key. Each needs 32 or more random characters without spaces; try `openssl rand -hex 32`",
      )
      .default([])
      .describe("The first admin keys, as `team:key,…`. Removing one here does not revoke it"),
    ENDPOINT_HOSTS: hostGrants.optional().describe("The model servers' hosts, as `team:URL,…`. Read by the gateway"),
    WEBHOOK_HOSTS: hostGrants.optional().describe("The webhooks' hosts, in the same form. Read by api"),
    SECRETS: grants
      .pipe(z.array(z.object({ team: z.string(), value: secretGrant })))
      .default([])
      .describe("The variables that hold secrets, as `team:VARIABLE@URL,…`. Read by the gateway and api"),
    DATASET_ROOTS: grants
      .refine((roots) => roots.every(({ value }) => isAbsolute(value)), "must be a list of team:/absolute/folder")
      .default([])
      .describe("The server's folders, as `team:/folder,…`. Read by the context-builder"),
  },
  "Limits for each team": {
    MAX_REQUESTS_PER_SECOND: count
      .default(1000)
      .describe("Calls to one api replica. Ten seconds' worth may come at once"),
    MAX_BAD_KEYS_PER_SECOND: count.default(10).describe("Calls from one address with no key, or a wrong one"),
    MAX_OPEN_STREAMS: count.default(1000).describe("Watches, downloads and uploads under way at one api replica"),
    MAX_RUNNING_EVALUATIONS: count
      .default(1000)
      .describe("Evaluations that have not ended. A sweep or a suite needs one free place, and then starts whole"),
    MAX_UPLOAD_GIB: gibibytes.prefault(64).describe("One uploaded file"),
    MAX_TEAM_UPLOADS_GIB: gibibytes.prefault(4096).describe("All uploaded files, each once. Frames do not count"),
  },
  "Cluster mode": {
    DATABASE_URL: text
      .regex(/^postgres(ql)?:\/\//, "must start with postgres://")
      .optional()
      .describe("Turns the mode on. Each process opens up to 10 connections"),
    INTERNAL_TOKEN: token.optional().describe("Required: the services' shared secret, of 16 characters or more"),
    INTERNAL_PORT: z.coerce.number().int().min(0).max(65_535).default(7402).describe("Internal gRPC"),
    CONTEXT_BUILDER_ADDRESS: text
      .optional()
      .describe("A gRPC target such as `dns:///context-builder:7402`. For api, reporting and the gateway"),
    INFERENCE_GATEWAY_ADDRESS: text.optional().describe("The same for the gateway. For api"),
    SCORER_ADDRESS: text.optional().describe("The same for the scorer. For api and reporting"),
    REPORTING_ADDRESS: text.optional().describe("The same for reporting. For api"),
    LEASE_SECONDS: milliseconds.prefault(15).describe("How long a dead process's jobs wait for another"),
    KAFKA_BROKERS: list.optional().describe("Required: `host:port,…`"),
    KAFKA_TOPIC_PREFIX: text
      .regex(/^[\w.-]{1,100}$/)
      .default("framegauge")
      .describe("Starts the name of every topic and consumer group"),
    KAFKA_PARTITIONS: count.default(6).describe("For the topics that framegauge creates"),
    KAFKA_REPLICATION: count.optional().describe("For those topics. Default: the broker's"),
    KAFKA_SESSION_SECONDS: milliseconds.prefault(15).describe("How long a dead consumer's events wait for another"),
    KAFKA_TLS: z.stringbool().default(false).describe("Whether to use TLS"),
    KAFKA_CA_FILE: fileContent.optional().describe("A private authority"),
    KAFKA_CERT_FILE: fileContent.optional().describe("A client certificate"),
    KAFKA_KEY_FILE: fileContent.optional().describe("Its private key"),
    KAFKA_SASL_MECHANISM: text
      .toLowerCase()
      .pipe(z.enum(["plain", "scram-sha-256", "scram-sha-512"]))
      .optional()
      .describe("`plain`, `scram-sha-256` or `scram-sha-512`"),
    KAFKA_SASL_USERNAME: text.optional().describe("For SASL"),
    KAFKA_SASL_PASSWORD: z.string().optional().describe("For SASL"),
  },
};

const variables = z.object({
  ...VARIABLE_GROUPS["Any server"],
  ...VARIABLE_GROUPS["What each team may use"],
  ...VARIABLE_GROUPS["Limits for each team"],
  ...VARIABLE_GROUPS["Cluster mode"],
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
