// Which evaluations can be explained, and with what settings.
import type { Report, Settings } from "../../../protos/types.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { drawsCurve } from "../position/conditions.ts";

/** Why no run with these settings can be explained, and what to run instead. Completes "It …". */
export function whyNotExplainable(settings: Settings): { reason: string; message: string } | undefined {
  if (!drawsCurve(settings)) {
    const kind = settings.blind ? "shows no video" : `runs the ${settings.protocol} protocol`;
    const other = settings.protocol === "budget" ? ", or use `framegauge audit` on this one" : "";
    const message = `${kind}, and an explanation starts from a curve by position. Run \`framegauge run --protocol position\` first${other}.`;
    return { reason: "NOT_A_POSITION_EVALUATION", message };
  }
  if (settings.delivery !== "mp4") return undefined;
  const message =
    "sends one MP4, which cannot carry a label before each segment. Run it with --delivery images or frame-lists, and explain that run.";
  return { reason: "DELIVERY_WITHOUT_LABELS", message };
}

export function requireExplainable(id: string, settings: Settings, report: Report | undefined): void {
  const refuse = (reason: string, message: string): never => {
    throw new FramegaugeError("precondition", reason, `Evaluation ${id} ${message}`);
  };
  const misfit = whyNotExplainable(settings);
  if (misfit) refuse(misfit.reason, misfit.message);
  if (!report) refuse("EVALUATION_NOT_ENDED", `has not ended. Let it finish: framegauge retry ${id}`);
  if (!report?.complete) refuse("EVALUATION_INCOMPLETE", `lacks some trials. Run them first: framegauge retry ${id}`);
  const { verdict } = report?.position?.evidence ?? {};
  if (verdict === "uninformative") refuse("UNINFORMATIVE", `is uninformative. ${report?.summary}`);
  if (verdict === "insufficient-data") refuse("INSUFFICIENT_DATA", `is too small to explain. ${report?.summary}`);
}

/** Whether the report calls for an explanation, and can have one. */
export function invitesExplanation({ position, complete, provenance }: Report): boolean {
  return complete && position?.evidence.verdict === "biased" && !whyNotExplainable(provenance.settings ?? {});
}
