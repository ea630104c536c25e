import { z } from "zod";
import { parseOrRefuse } from "../core/settings.ts";
import { DEFAULT_TEAM } from "./service.ts";

const list = z.string().transform((text) => text.split(",").flatMap((entry) => entry.trim() || []));
const seconds = z.coerce
  .number()
  .positive()
  .transform((value) => value * 1000);

/** `team:value`, or a bare value for the default team. */
const grants = list.transform((entries) =>
  entries.map((entry) => {
    const [, team = DEFAULT_TEAM, value = entry] = /^([^:/]+):(.+)$/.exec(entry) ?? [];
    return { team, value };
  }),
);

/** The operator's settings, by the names of their variables after FRAMEGAUGE_. docs/configuration.md explains each. */
const configSchema = z.object({
  LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  LEASE_SECONDS: seconds.default(15_000),
  DRAIN_SECONDS: seconds.default(25_000),
  SECRETS: grants.default([]),
});

export type Config = z.output<typeof configSchema>;
export type Environment = Record<string, string | undefined>;

export function readConfig(environment: Environment): Config {
  const given = Object.keys(configSchema.shape).map((name) => [name, environment[`FRAMEGAUGE_${name}`] || undefined]);
  return parseOrRefuse(configSchema, Object.fromEntries(given), "CONFIG_INVALID", "the FRAMEGAUGE_* variables");
}
