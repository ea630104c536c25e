// An explanation's evidence and next steps, which the terminal and the page each lay out.
import { counted, formatInterval, formatScore, formatSigned } from "../../../core/base/wording.ts";
import { KEPT } from "../../../core/protocols/explain/length-bounds.ts";
import { REMEDY_NAMES } from "../../../core/protocols/explain/summary.ts";
import type { Cause, EffectiveContext, ExplainReport, RemedyResult } from "../../../protos/types.ts";
import { type TextTable, table } from "../../model/text-table.ts";

const MEANINGS: Record<Cause, string> = {
  finding: "won back by naming the segment",
  mixing: "won back by greying the others",
  reading: "lost even then",
};

const ADVICE: Record<Cause, string> = {
  finding: "It reads the clip once it is told where it is. Retrieve the clip first, or train on locating.",
  mixing:
    "Other clips intrude even when it is told where to look. Send fewer clips, or train with distractors. A model " +
    "that ignores the labels looks the same, and its cause may then be finding.",
  reading:
    "Length or place alone hurts, even among grey frames. Shorten the context, and check that the server neither " +
    "resizes nor cuts it (framegauge doctor).",
};

export function causeTable({ causes }: ExplainReport): TextTable {
  return table("", causes, [
    ["Part of the loss", ({ cause }) => `${cause}: ${MEANINGS[cause]}`],
    ["Points", ({ points }) => formatScore(points, 1)],
    ["95% interval", ({ interval }) => formatInterval(interval)],
    ["Cause", ({ named }) => (named ? "yes" : "")],
  ]);
}

export function lengthTable({ lengths, atLeast, under }: EffectiveContext): TextTable {
  const verdictAt = (segments: number): string =>
    segments <= atLeast.segments ? "yes" : segments >= (under?.segments ?? Infinity) ? "no" : "undecided";
  return table("", lengths, [
    ["Segments", ({ size }) => String(size.segments)],
    ["Frames", ({ size }) => size.frames?.toString()],
    ["Tokens", ({ size }) => size.tokens?.toLocaleString("en-US")],
    ["Mean RS", ({ relativeScore }) => formatScore(relativeScore, 1)],
    ["95% interval", ({ interval }) => formatInterval(interval)],
    [`Keeps ${KEPT}%`, ({ size }) => verdictAt(size.segments)],
  ]);
}

export function describeRemedy({ remedy, gain, interval, tried }: RemedyResult): string {
  const choice = tried.length > 1 ? `did best of ${counted(tried.length, "remedy", "remedies")}` : "was tried";
  return (
    `${REMEDY_NAMES[remedy]} ${choice} on half of the clips. On the other half it changes the accuracy by ` +
    `${formatSigned(gain, 1)} points over all positions (95%: ${formatInterval(interval)}).`
  );
}

export function causeSteps({ causes, more }: ExplainReport): string[] {
  const undecided =
    more && `About ${counted(more.items, "item")} should name a cause, for ${counted(more.requests, "more call")}.`;
  return [...causes.filter(({ named }) => named).map(({ cause }) => ADVICE[cause]), ...(undecided ? [undecided] : [])];
}

export function remedySteps({ remedy }: ExplainReport): string[] {
  return remedy?.recommended ? [`To apply the remedy, add to framegauge run: ${remedy.flags.join(" ")}`] : [];
}

export function contextSteps({ effectiveContext }: ExplainReport): string[] {
  const { atLeast, under } = effectiveContext ?? {};
  if (!atLeast || !under) return [];
  // One segment is no finding: it only means that no context was shown to be safe.
  const most = atLeast.segments > 1 ? `at most ${atLeast.segments}` : `fewer than ${under.segments}`;
  return [`Give it ${most} segments at a time.`];
}
