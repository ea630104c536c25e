import { chmodSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Child, freePort } from "../../scripts/cluster/child.ts";
import { clusterVariables, query } from "../support/cluster/cluster.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { evaluate, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { serverForTest } from "../support/stand-ins/model-server.ts";

async function startPgBouncer(databaseUrl) {
  const [folder, direct, pooled] = [scratch(), new URL(databaseUrl), new URL(databaseUrl)];
  pooled.port = await freePort();
  // It does not run as root.
  for (const one of [folder, dirname(folder)]) chmodSync(one, 0o711);
  writeFileSync(join(folder, "users"), `"${direct.username}" "${direct.password}"\n`);
  const settings = [
    `[databases]\n* = host=127.0.0.1 port=${direct.port}`,
    `[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${pooled.port}\nunix_socket_dir =`,
    `auth_type = scram-sha-256\nauth_file = ${join(folder, "users")}`,
    // Each transaction gets another session than the one before.
    "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1",
  ];
  writeFileSync(join(folder, "pgbouncer.ini"), settings.join("\n"));
  const child = new Child({
    name: "PgBouncer",
    command: ["/usr/sbin/pgbouncer", join(folder, "pgbouncer.ini")],
    user: "postgres",
    log: join(folder, "log"),
    stopSignal: "SIGKILL",
    isReady: async () => Boolean(await query(pooled.href, "select")),
  });
  await child.start();
  onTestFinished(() => child.stop());
  return pooled.href;
}

test("behind PgBouncer in transaction mode, replicas migrate together, run an evaluation and leave no lock", async () => {
  const direct = await clusterVariables();
  const environment = { ...direct, FRAMEGAUGE_DATABASE_URL: await startPgBouncer(direct.FRAMEGAUGE_DATABASE_URL) };
  const replicas = await Promise.all([startEmbedded({ environment }), startEmbedded({ environment })]);
  onTestFinished(() => Promise.all(replicas.map(({ stop }) => stop())));
  const [{ api }] = replicas;
  const { path, videos } = await makeNumberedDataset();
  const { id: dataset } = await api.createDataset({ path, videos });
  expect((await evaluate(api, { dataset, server: await serverForTest() })).evaluation).toMatchObject({
    state: "completed",
    trialsDone: 32,
  });
  const locks =
    "select from pg_locks join pg_database on oid = database where locktype = 'advisory' and datname = current_database()";
  expect(await query(direct.FRAMEGAUGE_DATABASE_URL, locks)).toEqual([]);
});
