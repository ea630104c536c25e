// The composition root: the only place that says which services run in a process, and on what.

import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { isLoopback } from "../core/base/network/loopback.ts";
import { Lifecycle } from "../platform/base/lifecycle.ts";
import { DEFAULT_TIMING, type Timing } from "../platform/base/timing.ts";
import { type Config, type Environment, readConfig, requireVariables } from "../platform/config/config.ts";
import { hostsListedIn, secretsListedIn } from "../platform/config/grants.ts";
import { type MayUse, secretReader } from "../platform/config/secrets.ts";
import type { ServiceName } from "../platform/config/service-names.ts";
import { readSettingsFile } from "../platform/config/settings-file.ts";
import { createLog } from "../platform/observability/log.ts";
import type { Network } from "../platform/runtime/listeners.ts";
import { type Runtime, type RuntimeOptions, startRuntime } from "../platform/runtime/runtime.ts";
import type { AccessOptions } from "../services/api/auth/access.ts";
import { TeamLimits } from "../services/api/auth/team-limits.ts";
import { createApi } from "../services/api/index.ts";
import { createContextBuilder } from "../services/context-builder/index.ts";
import { createInferenceGateway } from "../services/inference-gateway/index.ts";
import { launchersFileSchema } from "../services/inference-gateway/launch/definitions.ts";
import { DEFAULT_KEY_VARIABLE, environmentSecrets } from "../services/inference-gateway/servers/secrets.ts";
import { createReporting } from "../services/reporting/index.ts";
import { createScorer } from "../services/scorer/index.ts";
import { openBackends } from "./backends.ts";

export interface PlatformOptions {
  dataDir: string;
  environment: Environment;
  target?: ServiceName | "all";
  host?: string;
  port?: number;
  grpcPort?: number;
  timing?: Timing;
  /** Ends the wait for an unavailable database. */
  signal?: AbortSignal;
  /**
   * Set when the platform runs inside one user's command. It is then embedded, works on that command's evaluation
   * alone, may use any of the user's variables as a key, logs to the data folder, and stops promptly.
   */
  personal?: { worksOn(evaluation: string): boolean; takesDefaultKey(url: URL): boolean };
}

export type RunningPlatform = Runtime & {
  /** The only key that a personal platform admits. */
  ownerKey?: string;
  stop(): Promise<void>;
};

const PERSONAL_DRAIN_SECONDS = "3";

export async function startPlatform(options: PlatformOptions): Promise<RunningPlatform> {
  const { dataDir, environment, personal, target = "all" } = options;
  const config = readConfig(personal ? personalVariables(environment) : environment);
  const network = networkOf(config, options);
  const ownerKey = personal && randomUUID();
  const access = { host: network.host, bootstrapKeys: config.BOOTSTRAP_KEYS, ownerKey };
  const services = await servicesOf(config, access, options);
  if (personal) await mkdir(dataDir, { recursive: true });
  const log = createLog(config.LOG_LEVEL, personal && join(dataDir, "log.jsonl"));
  const lifecycle = new Lifecycle();
  lifecycle.onStop(() => log.info("stopped"));
  try {
    const runtime = await startRuntime(
      {
        services: target === "all" ? services : { [target]: services[target] },
        backends: await openBackends(config, dataDir, log, lifecycle, options.signal),
        network,
        timing: options.timing ?? DEFAULT_TIMING,
        leaseMs: config.LEASE_SECONDS,
        drainMs: config.DRAIN_SECONDS,
        worksOn: personal?.worksOn ?? (() => true),
        log,
      },
      lifecycle,
    );
    return { ...runtime, ownerKey, stop: () => lifecycle.stop() };
  } catch (error) {
    await lifecycle.stop();
    throw error;
  }
}

/** A shell that is set up for a server must not make a user's command join that server's cluster. */
function personalVariables({
  FRAMEGAUGE_LOG_LEVEL,
  FRAMEGAUGE_BLOBS,
  FRAMEGAUGE_S3_ENDPOINT,
  FRAMEGAUGE_LAUNCHERS_FILE,
}: Environment): Environment {
  return {
    FRAMEGAUGE_LOG_LEVEL,
    FRAMEGAUGE_BLOBS,
    FRAMEGAUGE_S3_ENDPOINT,
    FRAMEGAUGE_LAUNCHERS_FILE,
    // A random token that nobody knows, so that other users of the machine cannot read the metrics either.
    FRAMEGAUGE_METRICS_TOKEN: randomUUID(),
    FRAMEGAUGE_DRAIN_SECONDS: PERSONAL_DRAIN_SECONDS,
  };
}

async function servicesOf(
  config: Config,
  access: AccessOptions,
  { environment, personal, target = "all" }: PlatformOptions,
): Promise<Required<RuntimeOptions["services"]>> {
  const mayUse: MayUse = personal
    ? (_team, variable, url) => variable !== DEFAULT_KEY_VARIABLE || !url || personal.takesDefaultKey(url)
    : secretsListedIn(config);
  const isPrivate = isLoopback(access.host) && access.bootstrapKeys.length === 0;
  const requireHost = hostsListedIn(config, "ENDPOINT_HOSTS", isPrivate);
  const secrets = environmentSecrets(environment, mayUse);
  const webhooks = {
    readSecret: secretReader(environment, mayUse, { service: "api", reason: "SECRET_UNUSABLE" }),
    requireHost: hostsListedIn(config, "WEBHOOK_HOSTS", isPrivate),
    deadlineMs: config.WEBHOOK_TIMEOUT_SECONDS,
    retryMs: config.WEBHOOK_RETRY_SECONDS,
  };
  const limits = new TeamLimits({
    requestsPerSecond: config.MAX_REQUESTS_PER_SECOND,
    openStreams: config.MAX_OPEN_STREAMS,
    runningEvaluations: config.MAX_RUNNING_EVALUATIONS,
  });
  const uploadLimits = { fileBytes: config.MAX_UPLOAD_GIB, teamBytes: config.MAX_TEAM_UPLOADS_GIB };
  // Services share their variables, but only the gateway needs the file.
  const launchersFile = (target === "all" || target === "inference-gateway") && config.LAUNCHERS_FILE;
  const definitions = launchersFile ? (await readSettingsFile(launchersFile, launchersFileSchema)).launchers : {};
  return {
    api: (platform) => createApi(platform, access, webhooks, limits),
    "context-builder": (platform) =>
      createContextBuilder(platform, { datasetRoots: config.DATASET_ROOTS, uploadLimits }),
    "inference-gateway": (platform) =>
      createInferenceGateway(platform, { secrets, requireHost, launchers: { definitions, environment } }),
    scorer: createScorer,
    reporting: createReporting,
  };
}

function networkOf(
  config: Config,
  { target = "all", host = "127.0.0.1", port = 0, grpcPort = 0 }: PlatformOptions,
): Network {
  if (target !== "all") requireVariables(config, ["DATABASE_URL"], "to run one service alone");
  if (target === "api" || target === "reporting")
    requireVariables(config, ["SCORER_ADDRESS", "CONTEXT_BUILDER_ADDRESS"], `by ${target}`);
  if (target === "api") {
    requireVariables(config, ["INFERENCE_GATEWAY_ADDRESS", "REPORTING_ADDRESS"], "by api");
  }
  if (!isLoopback(host)) requireVariables(config, ["METRICS_TOKEN"], "to listen beyond loopback");
  const { TLS_CERT_FILE: cert, TLS_KEY_FILE: key, TLS_CA_FILE: ca } = config;
  return {
    host,
    httpPort: port,
    grpcPort,
    internalPort: target === "all" || target === "api" ? undefined : config.INTERNAL_PORT,
    internalToken: config.INTERNAL_TOKEN ?? randomUUID(),
    metricsToken: config.METRICS_TOKEN,
    peers: {
      "context-builder": config.CONTEXT_BUILDER_ADDRESS,
      "inference-gateway": config.INFERENCE_GATEWAY_ADDRESS,
      scorer: config.SCORER_ADDRESS,
      reporting: config.REPORTING_ADDRESS,
    },
    tls: cert && key && { cert, key, ca },
  };
}
