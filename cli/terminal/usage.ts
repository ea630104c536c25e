import { counted } from "../../core/base/wording.ts";
import type { Usage } from "../../protos/types.ts";

export function describeUsage(usage: Usage): string {
  const {
    calls,
    callsWithoutCounts,
    promptTokens,
    cachedTokens,
    completionTokens,
    meanLatencySeconds = 0,
    cost,
  } = usage;
  if (calls === 0) return "No model call was made.";
  const tokens = [
    `${counted(promptTokens, "prompt token")} (${cachedTokens.toLocaleString("en-US")} cached)`,
    counted(completionTokens, "completion token"),
    ...(cost === undefined ? [] : [`a cost of ${Number(cost.toPrecision(4))}`]),
  ];
  const made = `${counted(calls, "model call")}, with a mean latency of ${meanLatencySeconds.toFixed(2)} s`;
  if (callsWithoutCounts === calls) return `${made}. The server gives no token counts.`;
  const gap = callsWithoutCounts > 0 ? ` That leaves out ${callsWithoutCounts} that came without token counts.` : "";
  return `${made}: ${tokens.join(", ")}.${gap}`;
}
