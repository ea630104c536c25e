// One Kafka and one Postgres for all of the cluster project's tests that do not stop them.
import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Lifecycle } from "../../../platform/base/lifecycle.ts";
import { freePort } from "../../../scripts/cluster/child.ts";
import { startServers } from "../../../scripts/cluster/cluster.ts";
import { makeCertificates } from "./certificates.ts";

export async function setup(project) {
  const lifecycle = new Lifecycle();
  try {
    project.provide("servers", await start(lifecycle));
  } catch (error) {
    await lifecycle.stop();
    throw error;
  }
  return () => lifecycle.stop();
}

async function start(lifecycle) {
  const folder = await mkdtemp(join(tmpdir(), "framegauge-certificates-"));
  lifecycle.onStop(() => rm(folder, { recursive: true }));
  const certificates = makeCertificates(folder);
  const sasl = { broker: `127.0.0.1:${await freePort()}`, username: "ada", password: randomUUID() };
  const mutualTlsBroker = `127.0.0.1:${await freePort()}`;
  const login = (mechanism, module) => ({
    [`listener.name.sasl_ssl.${mechanism}.sasl.jaas.config`]: `org.apache.kafka.common.security.${module};`,
  });
  const { postgres, kafka } = await startServers(lifecycle, {
    postgres: { ssl: "on", ssl_cert_file: certificates.cert, ssl_key_file: certificates.key, fsync: "off" },
    kafka: {
      listeners: [`SASL_SSL://${sasl.broker}`, `SSL://${mutualTlsBroker}`],
      users: [256, 512].map((bits) => `SCRAM-SHA-${bits}=[name=${sasl.username},password=${sasl.password}]`),
      settings: {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates.keyStore,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates.ca,
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        ...login("plain", `plain.PlainLoginModule required user_${sasl.username}="${sasl.password}"`),
        ...login("scram-sha-256", "scram.ScramLoginModule required"),
        ...login("scram-sha-512", "scram.ScramLoginModule required"),
      },
    },
  });
  return { databaseUrl: postgres.url, broker: kafka.broker, sasl, mutualTlsBroker, certificates };
}
