import { at, groupBy } from "../../../core/base/collections.ts";
import { someOf } from "../../../core/base/wording.ts";
import type { Preflight, ServerIdentity, Warning } from "../../../protos/types.ts";
import { FatalFault, type ReplicaPool } from "../routing/pool.ts";
import type { PreflightResult } from "../tables.ts";
import { hasAccepted } from "./results.ts";

const PREFLIGHT_SKIPPED: Warning = {
  reason: "PREFLIGHT_SKIPPED",
  message: "Preflight was skipped, so nothing shows that the server kept every frame, in order.",
};

/** Throws a FatalFault when the servers would spoil the evaluation. */
export function preflightResultOf(
  preflights: Preflight[],
  pool: ReplicaPool,
  wasSkipped: boolean,
  earlier?: PreflightResult,
): PreflightResult {
  const faults = findings(preflights, "faults");
  if (faults[0]) throw new FatalFault(faults[0].reason, faults.map(({ message }) => message).join(" "));
  const warnings = [...(wasSkipped ? [PREFLIGHT_SKIPPED] : []), ...findings(preflights, "warnings")];
  const checked = preflights.filter(({ server }) => server);
  const times = new Set(checked.flatMap(({ frameTimes }) => frameTimes ?? []));
  // An accepted REPLIES_DIFFER is never checked for, so it is always listed.
  const accepted = pool.serving.acceptedFaults?.filter(
    (fault) => fault === "REPLIES_DIFFER" || preflights.some((one) => hasAccepted(one, fault)),
  );
  const summary = {
    frameTimes: times.size > 1 ? ("wrong" as const) : [...times][0],
    acceptedFaults: [...new Set(accepted)].sort(),
  };
  const sendsMediaOptions = checked.every(({ takesMediaOptions }) => takesMediaOptions);
  return {
    server: earlier?.server ?? (pool.identity as ServerIdentity),
    preflights,
    sendsMediaOptions,
    warnings,
    summary,
  };
}

/** Replicas mostly share their flags, so each finding is reported once, with the endpoints that it applies to. */
function findings(preflights: Preflight[], kind: "faults" | "warnings"): Warning[] {
  const all = preflights.flatMap(({ endpoint, [kind]: found }) => found.map((finding) => ({ ...finding, endpoint })));
  return [...groupBy(all, ({ message }) => message)].map(([message, alike]) => {
    const where = alike.length === preflights.length ? "" : `${someOf(alike.map(({ endpoint }) => endpoint))}: `;
    return { reason: at(alike, 0).reason, message: where + message };
  });
}
