// The composition root: the only place that says which services run in a process, and on what.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { isLoopback } from "../core/base/network/loopback.ts";
import { Lifecycle } from "../platform/base/lifecycle.ts";
import { DEFAULT_TIMING } from "../platform/base/timing.ts";
import { type Config, type Environment, readConfig, requireVariables } from "../platform/config/config.ts";
import { createLog } from "../platform/observability/log.ts";
import type { Network } from "../platform/runtime/listeners.ts";
import type { Runtime } from "../platform/runtime/runtime.ts";
import { openBackends } from "./backends.ts";
import { makePrivateFolder } from "./data-folder.ts";
import type { PlatformOptions } from "./options.ts";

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
  const access = {
    host: network.host,
    bootstrapKeys: config.BOOTSTRAP_KEYS,
    badKeysPerSecond: config.MAX_BAD_KEYS_PER_SECOND,
    ownerKey,
  };
  if (!config.DATABASE_URL) await makePrivateFolder(dataDir);
  const log = createLog(config.LOG_LEVEL, personal && join(dataDir, "log.jsonl"));
  const lifecycle = new Lifecycle();
  lifecycle.onStop(() => log.info("stopped"));
  // The database starts in its thread while this one loads the services.
  const opening = openBackends(config, dataDir, log, lifecycle, options.signal);
  const opened = opening.catch(() => undefined);
  try {
    const [{ servicesOf }, { startRuntime }] = await Promise.all([
      import("./services.ts"),
      import("../platform/runtime/runtime.ts"),
    ]);
    const services = await servicesOf(config, access, options);
    const runtime = await startRuntime(
      {
        services: target === "all" ? services : { [target]: services[target] },
        backends: await opening,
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
    await opened;
    await lifecycle.stop();
    throw error;
  }
}

/** A shell that is set up for a server must not make a user's command join that server's cluster. */
function personalVariables({
  FRAMEGAUGE_LOG_LEVEL,
  FRAMEGAUGE_BLOBS,
  FRAMEGAUGE_S3_ENDPOINT,
  FRAMEGAUGE_S3_PATH_STYLE,
  FRAMEGAUGE_LAUNCHERS_FILE,
}: Environment): Environment {
  return {
    FRAMEGAUGE_LOG_LEVEL,
    FRAMEGAUGE_BLOBS,
    FRAMEGAUGE_S3_ENDPOINT,
    FRAMEGAUGE_S3_PATH_STYLE,
    FRAMEGAUGE_LAUNCHERS_FILE,
    // A random token that nobody knows, so that other users of the machine cannot read the metrics either.
    FRAMEGAUGE_METRICS_TOKEN: randomUUID(),
    FRAMEGAUGE_DRAIN_SECONDS: PERSONAL_DRAIN_SECONDS,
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
