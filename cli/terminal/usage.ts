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
  const bought = `The evaluation has bought ${counted(calls, "reply", "replies")} at ${meanLatencySeconds.toFixed(2)} s each`;
  if (callsWithoutCounts === calls) return `${bought}. The server gives no token counts.`;
  const gap = callsWithoutCounts > 0 ? ` That leaves out ${callsWithoutCounts} that came without token counts.` : "";
  return `${bought}: ${tokens.join(", ")}.${gap}`;
}
