import type { Provenance } from "../../protos/types.ts";

/** What scored open-ended replies, such as `token-f1` or `judge big @ v2`. Multiple choice has none. */
export function scoringOf({ settings }: Provenance): string | undefined {
  const { metric, judge } = settings ?? {};
  return metric === "judge" && judge ? `judge ${judge.model} @ ${judge.checkpoint}` : metric;
}
