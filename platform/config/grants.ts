// What the operator lets each team reach.

import { ANY_HOST } from "../../core/base/network/host-pattern.ts";
import type { Config } from "./config.ts";
import { hostRule, type RequireHost } from "./host-rule.ts";
import type { MayUse } from "./secrets.ts";
import { DEFAULT_TEAM } from "./service-names.ts";

export interface Grant<Value = string> {
  /** `*` means every team. */
  team: string;
  value: Value;
}

export function grantedTo<Value>(team: string, grants: Grant<Value>[]): Value[] {
  return grants.filter((grant) => grant.team === team || grant.team === "*").map(({ value }) => value);
}

/** Without a list, no host is allowed. The exception is a local-only server, whose user may call any host. */
export function hostsListedIn(
  config: Config,
  name: "ENDPOINT_HOSTS" | "WEBHOOK_HOSTS",
  isPrivate: boolean,
): RequireHost {
  const grants = config[name] ?? (isPrivate ? [{ team: DEFAULT_TEAM, value: ANY_HOST }] : []);
  return hostRule((team) => grantedTo(team, grants), `FRAMEGAUGE_${name}`);
}

export function secretsListedIn({ SECRETS }: Config): MayUse {
  return (team, name, url) =>
    grantedTo(team, SECRETS).some(({ variable, host }) => variable === name && (!url || host(url)));
}
