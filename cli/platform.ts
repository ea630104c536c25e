// The composition root: the only place that picks the parts that the services run on.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { ChannelCredentials, ServerCredentials } from "@grpc/grpc-js";
import { folderBlobs } from "../platform/blobs/folder-blobs.ts";
import { inProcessTransport } from "../platform/bus/in-process.ts";
import { type Environment, readConfig } from "../platform/config.ts";
import { connectDatabase } from "../platform/database/database.ts";
import { migrate, PLATFORM_MIGRATIONS } from "../platform/database/migrate.ts";
import { openPglite } from "../platform/database/pglite.ts";
import { lockFolder } from "../platform/folder-lock.ts";
import { Lifecycle } from "../platform/lifecycle.ts";
import { createLog } from "../platform/log.ts";
import { type Backends, type Runtime, type RuntimeOptions, startRuntime } from "../platform/runtime.ts";
import { forgetClaims } from "../platform/work/leases.ts";
import { createApi } from "../services/api/service.ts";
import { createContextBuilder } from "../services/context-builder/service.ts";
import { environmentSecrets } from "../services/inference-gateway/secrets.ts";
import { createInferenceGateway } from "../services/inference-gateway/service.ts";
import { createReporting } from "../services/reporting/service.ts";
import { createScorer } from "../services/scorer/service.ts";

export interface PlatformOptions {
  dataDir: string;
  environment: Environment;
  port?: number;
  grpcPort?: number;
  /**
   * Set when the platform runs inside one user's command. It then works on that command's evaluation alone, may use
   * any of the user's variables as a key, logs to the data folder, and stops promptly.
   */
  personal?: { worksOn(evaluation: string): boolean };
}

export type RunningPlatform = Runtime & { stop(): Promise<void> };

const LOOPBACK = "127.0.0.1";
const PERSONAL_DRAIN_MS = 3000;

export async function startPlatform(options: PlatformOptions): Promise<RunningPlatform> {
  const { dataDir, environment, personal } = options;
  const config = readConfig(environment);
  const secrets = environmentSecrets(
    environment,
    (team, variable) =>
      Boolean(personal) || config.SECRETS.some((grant) => grant.team === team && grant.value === variable),
  );
  const services: RuntimeOptions["services"] = {
    api: createApi,
    "context-builder": createContextBuilder,
    "inference-gateway": (platform) => createInferenceGateway(platform, { secrets }),
    scorer: createScorer,
    reporting: createReporting,
  };
  const lifecycle = new Lifecycle();
  try {
    const backends = await openEmbedded(dataDir, lifecycle);
    const runtime = await startRuntime(
      {
        services,
        backends,
        network: {
          host: LOOPBACK,
          httpPort: options.port ?? 0,
          grpcPort: options.grpcPort ?? 0,
          internalHost: LOOPBACK,
          internalPort: 0,
          internalToken: randomUUID(),
          peers: {},
          serverCredentials: ServerCredentials.createInsecure(),
          clientCredentials: ChannelCredentials.createInsecure(),
        },
        leaseMs: config.LEASE_SECONDS,
        drainMs: personal ? PERSONAL_DRAIN_MS : config.DRAIN_SECONDS,
        worksOn: personal?.worksOn ?? (() => true),
        log: createLog(config.LOG_LEVEL, personal && join(dataDir, "log.jsonl")),
      },
      lifecycle,
    );
    return { ...runtime, stop: () => lifecycle.stop() };
  } catch (error) {
    await lifecycle.stop();
    throw error;
  }
}

async function openEmbedded(dataDir: string, lifecycle: Lifecycle): Promise<Backends> {
  lifecycle.onStop(await lockFolder(dataDir));
  const database = connectDatabase(await openPglite(join(dataDir, "database")));
  lifecycle.onStop(() => database.destroy());
  await migrate(database, "platform", PLATFORM_MIGRATIONS);
  await forgetClaims(database);
  return { database, transport: inProcessTransport(), blobs: folderBlobs(join(dataDir, "blobs")) };
}
