// The two modes. A database URL chooses the cluster's parts; without one, everything is in the data folder.
import { join } from "node:path";
import { FramegaugeError, messageOf } from "../core/base/errors.ts";
import { lockFolder } from "../platform/base/folder-lock.ts";
import { Lifecycle } from "../platform/base/lifecycle.ts";
import { retryOutages } from "../platform/base/outages.ts";
import { withAnySignal } from "../platform/base/waiting.ts";
import { openBlobs } from "../platform/blobs/open.ts";
import { inProcessTransport } from "../platform/bus/in-process.ts";
import type { Transport } from "../platform/bus/transport.ts";
import { type Config, type Environment, readConfig, requireVariables } from "../platform/config/config.ts";
import { connectDatabase, type Database } from "../platform/database/database.ts";
import { forgetClaims } from "../platform/database/leases.ts";
import { migrate } from "../platform/database/migrate.ts";
import { PLATFORM_MIGRATIONS } from "../platform/database/migrations/index.ts";
import { openPglite } from "../platform/database/pglite.ts";
import { createLog, type Log } from "../platform/observability/log.ts";
import type { Backends } from "../platform/runtime/runtime.ts";

/** Postgres often starts together with the services. */
const DATABASE_WAIT_MS = 60_000;

export async function openBackends(
  config: Config,
  dataDir: string,
  log: Log,
  lifecycle: Lifecycle,
  signal?: AbortSignal,
): Promise<Backends> {
  if (config.DATABASE_URL) requireVariables(config, ["KAFKA_BROKERS", "BLOBS", "INTERNAL_TOKEN"], "in cluster mode");
  return {
    database: await openDatabase(config, dataDir, log, lifecycle, signal),
    transport: config.KAFKA_BROKERS ? await openKafka(config, config.KAFKA_BROKERS, log) : inProcessTransport(),
    blobs: await openBlobs({
      location: config.BLOBS ?? join(dataDir, "blobs"),
      isPrivate: !config.BLOBS,
      s3Endpoint: config.S3_ENDPOINT,
      s3PathStyle: config.S3_PATH_STYLE,
    }),
  };
}

/** For an operator's command, which needs no service. */
export async function withDatabase<T>(
  { dataDir, environment }: { dataDir: string; environment: Environment },
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const lifecycle = new Lifecycle();
  try {
    return await work(await openDatabase(readConfig(environment), dataDir, createLog("error"), lifecycle));
  } finally {
    await lifecycle.stop();
  }
}

async function openDatabase(
  config: Config,
  dataDir: string,
  log: Log,
  lifecycle: Lifecycle,
  signal?: AbortSignal,
): Promise<Database> {
  const { DATABASE_URL: url, LEASE_SECONDS: idleTransactionMs } = config;
  if (!url) lifecycle.onStop(await lockFolder(dataDir));
  const pool = url
    ? await (await import("../platform/database/postgres.ts")).openPostgres({ url, idleTransactionMs, log })
    : await openPglite(join(dataDir, "database"), log);
  const database = connectDatabase(pool);
  lifecycle.onStop(() => database.destroy());
  await withAnySignal([AbortSignal.timeout(DATABASE_WAIT_MS), ...(signal ? [signal] : [])], (deadline) =>
    retryOutages(
      () => migrate(database, "platform", PLATFORM_MIGRATIONS),
      deadline,
      (error) => log.warn({ cause: messageOf(error) }, "waiting for the database"),
    ),
  ).catch((error) => {
    if (error instanceof FramegaugeError) throw error;
    signal?.throwIfAborted();
    throw new FramegaugeError("unavailable", "DATABASE_UNUSABLE", `Cannot open the database: ${messageOf(error)}`);
  });
  if (!url) await forgetClaims(database);
  return database;
}

async function openKafka(config: Config, brokers: string[], log: Log): Promise<Transport> {
  const { KafkaTransport } = await import("../platform/bus/kafka.ts");
  const {
    KAFKA_SASL_MECHANISM: mechanism,
    KAFKA_SASL_USERNAME: username = "",
    KAFKA_SASL_PASSWORD: password = "",
  } = config;
  const tls = { ca: config.KAFKA_CA_FILE, cert: config.KAFKA_CERT_FILE, key: config.KAFKA_KEY_FILE };
  return new KafkaTransport({
    brokers,
    prefix: config.KAFKA_TOPIC_PREFIX,
    partitions: config.KAFKA_PARTITIONS,
    replication: config.KAFKA_REPLICATION,
    sessionMs: config.KAFKA_SESSION_SECONDS,
    tls: config.KAFKA_TLS ? tls : undefined,
    sasl: mechanism && { mechanism, username, password },
    log,
  });
}
