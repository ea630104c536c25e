import { readFileSync } from "node:fs";
import { ChannelCredentials } from "@grpc/grpc-js";
import { sql } from "kysely";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { Lifecycle } from "../../platform/base/lifecycle.ts";
import { readConfig } from "../../platform/config/config.ts";
import { DEFAULT_TEAM, PEERS } from "../../platform/config/service-names.ts";
import { createLog } from "../../platform/observability/log.ts";
import { connectRpc } from "../../platform/rpc/client.ts";
import { freePort } from "../../scripts/cluster/child.ts";
import { openBackends } from "../../server/backends.ts";
import { startPlatform } from "../../server/platform.ts";
import { clusterVariables, eventually, query } from "../support/cluster/cluster.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { evaluate } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { startModelServer } from "../support/stand-ins/model-server.ts";

const { certificates, sasl, mutualTlsBroker } = inject("servers");
const { ca, otherCa, cert, key } = certificates;
const UNTRUSTED = /certificate/;
let secure;

beforeAll(async () => {
  const plain = await clusterVariables();
  secure = {
    ...plain,
    FRAMEGAUGE_LOG_LEVEL: "silent",
    FRAMEGAUGE_DATABASE_URL: `${plain.FRAMEGAUGE_DATABASE_URL}?sslmode=verify-full&sslrootcert=${ca}`,
    FRAMEGAUGE_KAFKA_BROKERS: sasl.broker,
    FRAMEGAUGE_KAFKA_TLS: "true",
    FRAMEGAUGE_KAFKA_CA_FILE: ca,
    FRAMEGAUGE_KAFKA_SASL_MECHANISM: "scram-sha-512",
    FRAMEGAUGE_KAFKA_SASL_USERNAME: sasl.username,
    FRAMEGAUGE_KAFKA_SASL_PASSWORD: sasl.password,
    FRAMEGAUGE_TLS_CERT_FILE: cert,
    FRAMEGAUGE_TLS_KEY_FILE: key,
    FRAMEGAUGE_TLS_CA_FILE: ca,
  };
  for (const service of Object.keys(PEERS)) secure[addressVariable(service)] = `localhost:${await freePort()}`;
});

function addressVariable(service) {
  return `FRAMEGAUGE_${service.toUpperCase().replace("-", "_")}_ADDRESS`;
}

async function startService(target, changes) {
  const environment = {
    ...secure,
    FRAMEGAUGE_INTERNAL_PORT: secure[addressVariable(target)]?.split(":")[1],
    ...changes,
  };
  const platform = await startPlatform({ target, dataDir: scratch(), environment });
  onTestFinished(platform.stop);
  return platform;
}

/** The public API over gRPC, trusting one CA. */
function connectOverTls({ grpcAddress }, trusted) {
  const credentials = ChannelCredentials.createSsl(readFileSync(trusted));
  const address = grpcAddress.replace("127.0.0.1", "localhost");
  const { methods, close } = connectRpc("FramegaugeService", { service: "api", address, credentials });
  onTestFinished(close);
  const caller = { team: DEFAULT_TEAM, signal: new AbortController().signal };
  return Object.fromEntries(Object.entries(methods).map(([name, call]) => [name, (request) => call(request, caller)]));
}

async function openWith(changes) {
  const lifecycle = new Lifecycle();
  onTestFinished(() => lifecycle.stop());
  const backends = await openBackends(readConfig({ ...secure, ...changes }), scratch(), createLog("silent"), lifecycle);
  lifecycle.onStop(() => backends.transport.close());
  return backends;
}

test("an evaluation runs with TLS on every link, and SASL to Kafka", async () => {
  for (const service of Object.keys(PEERS)) await startService(service);
  const api = connectOverTls(await startService("api"), ca);
  const [{ path, videos }, server] = await Promise.all([makeNumberedDataset(), startModelServer()]);
  onTestFinished(server.close);
  const { id: dataset } = await api.createDataset({ path, videos });
  expect((await evaluate(api, { dataset, server })).evaluation).toMatchObject({ state: "completed", trialsDone: 32 });
  const encrypted =
    "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where datname = current_database()";
  expect(await query(secure.FRAMEGAUGE_DATABASE_URL, encrypted)).toEqual([{ ssl: true }]);
});

test("gRPC refuses a server of another CA, and says so", async () => {
  await startService("context-builder");
  const api = await startService("api", { FRAMEGAUGE_TLS_CA_FILE: otherCa });
  await expect(connectOverTls(api, otherCa).listModels({})).rejects.toThrow(UNTRUSTED);
  await expect(connectOverTls(api, ca).listDatasets({})).rejects.toThrow(/context-builder.*certificate/);
});

const MUTUAL_TLS = {
  FRAMEGAUGE_KAFKA_BROKERS: mutualTlsBroker,
  FRAMEGAUGE_KAFKA_SASL_MECHANISM: "",
  FRAMEGAUGE_KAFKA_SASL_USERNAME: "",
};

test.each([
  ["PLAIN", { FRAMEGAUGE_KAFKA_SASL_MECHANISM: "PLAIN" }],
  ["SCRAM-SHA-256", { FRAMEGAUGE_KAFKA_SASL_MECHANISM: "scram-sha-256" }],
  ["a client certificate", { ...MUTUAL_TLS, FRAMEGAUGE_KAFKA_CERT_FILE: cert, FRAMEGAUGE_KAFKA_KEY_FILE: key }],
])("Kafka admits %s", async (_name, changes) => {
  const { transport } = await openWith(changes);
  await eventually(() => expect(transport.check()).resolves.toBeUndefined());
});

test.each([
  ["a wrong password", { FRAMEGAUGE_KAFKA_SASL_PASSWORD: "wrong" }, /authentication failed/i],
  ["another CA", { FRAMEGAUGE_KAFKA_CA_FILE: otherCa }, UNTRUSTED],
  ["no client certificate", MUTUAL_TLS, /certificate/],
])("Kafka with %s is not ready, and says why", async (_name, changes, reason) => {
  const { transport } = await openWith(changes);
  await expect(transport.check()).rejects.toThrow(reason);
});

test.each([
  ["a wrong password", (url) => url.replace(/:[^:@]+@/, ":wrong@"), /database.*password authentication failed/],
  ["another CA", (url) => url.replace(ca, otherCa), /database.*certificate/],
])("Postgres with %s stops the start, and says why", async (_name, change, reason) => {
  await expect(openWith({ FRAMEGAUGE_DATABASE_URL: change(secure.FRAMEGAUGE_DATABASE_URL) })).rejects.toThrow(reason);
});

test("sslmode=require encrypts as psql does: it checks the certificate only against a CA that is given", async () => {
  const url = secure.FRAMEGAUGE_DATABASE_URL.replace(/\?.*/, "?sslmode=require");
  const { database } = await openWith({ FRAMEGAUGE_DATABASE_URL: url });
  expect((await sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`.execute(database)).rows).toEqual([
    { ssl: true },
  ]);
  await expect(openWith({ FRAMEGAUGE_DATABASE_URL: `${url}&sslrootcert=${otherCa}` })).rejects.toThrow(UNTRUSTED);
});

test("a topic that Kafka refuses is named with the broker's reason", async () => {
  const { transport } = await openWith({ FRAMEGAUGE_KAFKA_TOPIC_PREFIX: "refused", FRAMEGAUGE_KAFKA_REPLICATION: "3" });
  await expect(transport.check()).rejects.toThrow("INVALID_REPLICATION_FACTOR");
});
