import { counted } from "../../core/base/wording.ts";
import type { CheckResult, Diagnosis, Preflight, TrialShape } from "../../protos/types.ts";
import { type Paint, painter, type ViewOptions } from "../terminal/style.ts";
import { printable } from "../terminal/text.ts";

const STYLES: Record<CheckResult, Parameters<Paint>[0]> = {
  passed: "green",
  warning: "yellow",
  fault: "red",
  skipped: "dim",
};

/** One line for each check of each endpoint. Lines are not wrapped, so that a flag in one can be copied whole. */
export function renderDiagnosis({ healthy, largestTrial, endpoints }: Diagnosis, { color }: ViewOptions): string {
  const paint = painter(color);
  const trials = describeTrials(largestTrial);
  const warnings = endpoints.flatMap((preflight) => preflight.warnings).length;
  const but = warnings > 0 ? `, but ${counted(warnings, "warning")}` : "";
  const verdict = healthy ? `No sure fault for ${trials}${but}.` : `An evaluation with ${trials} would not be sound.`;
  return `${[...endpoints.map((preflight) => blockOf(preflight, paint)), paint("bold", verdict)].join("\n\n")}\n`;
}

function describeTrials({ frames, frameWidth, frameHeight, grid }: TrialShape): string {
  if (frames === 0) return "trials of text alone";
  if (grid) return `trials at ${[...new Set(grid.budgets.map(({ condition }) => condition))].join(", ")}`;
  return `trials of up to ${counted(frames, "frame")} of ${frameWidth}×${frameHeight}`;
}

function blockOf({ endpoint, checks, tokensPerFrame, frameCeiling }: Preflight, paint: Paint): string {
  const figure = (value: number | undefined): string =>
    value?.toLocaleString("en-US", { maximumFractionDigits: 1 }) ?? "unknown";
  return [
    paint("bold", printable(endpoint)),
    ...checks.map(
      ({ name, result, found }) =>
        `  ${paint(STYLES[result], result.padEnd(8))} ${name.padEnd(10)} ${printable(found)}`,
    ),
    `  Tokens per frame: ${figure(tokensPerFrame)}. Frame ceiling: ${figure(frameCeiling)}.`,
  ].join("\n");
}
