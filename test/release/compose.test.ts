import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { readYaml } from "../support/prometheus.ts";
import { outputOf, releaseTool } from "../support/release-tools.ts";
import { expectClusterSettings, SECRETS, SERVICES, unreadVariables } from "./settings.ts";

const FILE = join(PACKAGE_ROOT, "deploy/compose.yaml");
const GIVEN = {
  ...SECRETS,
  POSTGRES_PASSWORD: "p@ss/word",
  GRAFANA_PASSWORD: "another",
  FRAMEGAUGE_BOOTSTRAP_KEYS: `team:${randomBytes(32).toString("hex")}`,
};

async function config(env) {
  const args = [`--file=${FILE}`, `--env-file=${devNull}`, "config", "--no-env-resolution", "--format=json"];
  return JSON.parse(await outputOf(releaseTool("docker-compose"), args, { env }));
}

let services;
beforeAll(async () => {
  ({ services } = await config(GIVEN));
});

test.each(SERVICES)("%s is built from the Dockerfile, and gets settings that it accepts", (name) => {
  const { build, command, environment } = services[name];
  expect(existsSync(join(build.context, build.dockerfile))).toBe(true);
  expect(command).toEqual(["serve", "--target", name]);
  expectClusterSettings(environment, (service) => service);
});

test("only api and Grafana are published, and on loopback", () => {
  const published = Object.entries(services).flatMap(([name, { ports = [] }]) =>
    ports.map((port) => `${name} ${port.host_ip}:${port.published}`),
  );
  expect(published).toEqual(["api 127.0.0.1:7400", "api 127.0.0.1:7401", "grafana 127.0.0.1:3000"]);
});

test("Prometheus looks for every service, with the token, and all that is mounted exists", () => {
  const [job] = readYaml(join(PACKAGE_ROOT, "deploy/prometheus/prometheus.yaml")).scrape_configs;
  expect(job.dns_sd_configs[0].names).toEqual(SERVICES);
  expect(job.authorization.credentials_file).toBe(`/run/secrets/${services.prometheus.secrets[0].source}`);
  const mounted = [...services.prometheus.volumes, ...services.grafana.volumes].filter(({ type }) => type === "bind");
  expect(mounted.map(({ source }) => existsSync(source))).toEqual([true, true, true]);
});

test("Kafka is the version that the tests run", () => {
  const pom = readFileSync(join(PACKAGE_ROOT, "scripts/cluster/pom.xml"), "utf8");
  expect(services.kafka.image).toBe(`apache/kafka:${/kafka_[\d.]+<\/artifactId>\s*<version>(.*?)</.exec(pom)[1]}`);
});

test.each(Object.keys(GIVEN))("%s has no default", async (name) => {
  await expect(config({ ...GIVEN, [name]: undefined })).rejects.toThrow(`required variable ${name} is missing`);
});

test("every variable is one that the product reads, and a misspelt one is noticed", () => {
  const text = readFileSync(FILE, "utf8");
  expect(unreadVariables(text)).toEqual([]);
  expect(unreadVariables(text.replace("KAFKA_BROKERS", "KAFKA_BROKER"))).toEqual(["FRAMEGAUGE_KAFKA_BROKER"]);
});
