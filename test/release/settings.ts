import { expect } from "vitest";
import { serveCommand } from "../../cli/operations/serve.ts";
import { CONFIG_VARIABLES, readConfig } from "../../platform/config/config.ts";

export const SERVICES = ["api", "context-builder", "inference-gateway", "scorer", "reporting"];

/** What an operator supplies. */
export const SECRETS = {
  FRAMEGAUGE_INTERNAL_TOKEN: "an-internal-token-for-tests",
  FRAMEGAUGE_METRICS_TOKEN: "a-metrics-token-for-tests",
};

const READ_BY_SERVE = [...CONFIG_VARIABLES, ...serveCommand().options.map(({ envVar }) => envVar)];

export function unreadVariables(text) {
  return [...new Set(text.match(/FRAMEGAUGE_\w+/g))].filter((name) => !READ_BY_SERVE.includes(name));
}

/** Checks a service's variables with the product's own parser. `hostOf` gives the name by which a service is reached. */
export function expectClusterSettings(environment, hostOf) {
  // The files exist only in the container; any file shows that the variables go together.
  const local = Object.entries(environment).map(([name, value]) => [
    name,
    name.endsWith("_FILE") ? import.meta.filename : value,
  ]);
  const config = readConfig(Object.fromEntries(local));
  for (const name of ["DATABASE_URL", "KAFKA_BROKERS", "BLOBS", "INTERNAL_TOKEN", "METRICS_TOKEN"]) {
    expect(config[name], name).toBeDefined();
  }
  for (const service of SERVICES.filter((name) => name !== "api")) {
    const address = config[`${service.replace("-", "_").toUpperCase()}_ADDRESS`];
    expect(address).toBe(`dns:///${hostOf(service)}:${config.INTERNAL_PORT}`);
  }
  expect(environment.FRAMEGAUGE_HOST).toBe("0.0.0.0");
  return config;
}
