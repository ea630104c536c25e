import { counted } from "../../../core/base/wording.ts";
import type { PreflightCheck, TrialShape } from "../../../protos/types.ts";
import { warning } from "./results.ts";

/** Text tokens are only estimated, so a tighter tolerance could not be met reliably. */
const TOLERATED_RATIO = 1.2;

/** Whether passages were cut to what a frame really costs here. */
export function checkPassages({ assumedTokensPerFrame: assumed }: TrialShape, measured?: number): PreflightCheck[] {
  if (!assumed || !measured || Math.max(assumed / measured, measured / assumed) <= TOLERATED_RATIO) return [];
  const real = Math.round(measured);
  const found =
    `Passages are cut for ${counted(assumed, "token")} a frame, but a frame costs ${real} here, so text and video ` +
    `segments are not equally long. Use --tokens-per-frame ${real}.`;
  return [warning("fit", "TOKENS_PER_FRAME_DIFFER", found)];
}
