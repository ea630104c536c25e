import type { Provenance } from "../../protos/types.ts";
import { RUBRIC, rubricVersion } from "./open-ended/judge.ts";

/** What scored open-ended replies, such as `token-f1` or `judge big @ v2`. Multiple choice has none. */
export function scoringOf({ settings }: Pick<Provenance, "settings">): string | undefined {
  const { metric, judge, rubric = RUBRIC } = settings ?? {};
  if (metric !== "judge" || !judge) return metric;
  return `judge ${judge.model} @ ${judge.checkpoint}${rubric === RUBRIC ? "" : `, rubric ${rubricVersion(rubric)}`}`;
}
