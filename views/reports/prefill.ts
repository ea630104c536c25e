import { counted, formatScore } from "../../core/base/wording.ts";
import type { Prefill } from "../../protos/types.ts";

/** The trials that were not run are taken to be as long as those that were. */
export function describePrefill({ promptTokens, cachedTokens, trialsRun, trialsPlanned }: Prefill): string {
  const prefilled = Math.max(0, promptTokens - cachedTokens);
  const share = (prefilled / promptTokens) * Math.min(1, trialsRun / trialsPlanned);
  return `${counted(prefilled, "token")}, which is ${formatScore(100 * share, 0)}% of a full run with no prefix cache`;
}
