// An explanation in sentences: the finding, and the next step.
import type { Cause, ContextSize, EffectiveContext, ExplainReport, Loss, Remedy } from "../../../protos/types.ts";
import { counted, formatScore } from "../../base/wording.ts";
import { MIN_CLIPS } from "../../statistics/jackknife.ts";
import { partOfContext } from "../position/weak-positions.ts";
import { KEPT } from "./length-bounds.ts";

const CAUSE_PHRASES: Record<Cause, string> = {
  finding: "not finding the clip",
  mixing: "mixing it up with the other clips",
  reading: "the length of the context or the clip's place in it",
};

export const REMEDY_NAMES: Record<Remedy, string> = {
  numbered: "Numbering the segments",
  repeated: "Asking before the context as well as after it",
  both: "Numbering the segments and asking before them too",
};

const PLACES = { start: "at the start", middle: "in the middle", end: "at the end" };
const LIST = new Intl.ListFormat("en-GB");

const points = (value: number): string => formatScore(value, 1);

/** Without the first capital and the last full stop, as a report's finding is. */
export function explanationFinding(report: ExplainReport, segments: number): string {
  const { verdict, loss, effectiveContext } = report;
  if (verdict === "uninformative") {
    return "there is nothing to explain, since the model does not do the task even with the probe alone";
  }
  if (!loss || !effectiveContext) {
    return `an explanation needs all the trials of ${MIN_CLIPS} clips or more, so run the rest with \`framegauge retry\``;
  }
  const sentences =
    verdict === "no-loss"
      ? [
          `the context did not clearly lower the accuracy, though a loss of up to ${points(Math.max(0, loss.interval.high))} points could have been missed`,
        ]
      : [
          `it loses ${points(loss.points)} points ${placeOf(loss, segments)}`,
          describeCauses(report),
          describeRemedy(report),
        ];
  return [...sentences, describeContext(effectiveContext)].filter(Boolean).join(". ");
}

/** An even loss is never called positional. */
function placeOf({ positional, weakPositions }: Loss, segments: number): string {
  if (!positional) return "in context, with no clear difference between positions";
  const [part, ...others] = new Set(weakPositions.map((position) => partOfContext(position, segments)));
  return part && others.length === 0 ? PLACES[part] : `at positions ${LIST.format(weakPositions.map(String))}`;
}

function describeCauses({ causes, loss }: ExplainReport): string {
  const named = causes.filter((part) => part.named).sort((a, b) => b.points - a.points);
  if (named.length === 0) return "The cause is undecided";
  // A part exceeds the loss where another is below 0.
  const whole = named.find((part) => loss && part.points > loss.points + 0.05);
  if (whole && named.length === 1) return `All of that comes from ${CAUSE_PHRASES[whole.cause]}`;
  return `Of that, ${LIST.format(named.map((part) => `${points(part.points)} come from ${CAUSE_PHRASES[part.cause]}`))}`;
}

function describeRemedy({ remedy }: ExplainReport): string | undefined {
  if (!remedy) return undefined;
  if (!remedy.recommended) return "No remedy was shown to help";
  const gain = `${points(remedy.gain)} points on average (at least ${points(remedy.lowerBound)})`;
  return `${REMEDY_NAMES[remedy.remedy]} wins back ${gain}`;
}

function describeContext({ atLeast, under, lengths }: EffectiveContext): string {
  const limit = under && `It fails at ${counted(under.segments, "segment")}`;
  if (atLeast.segments === 1)
    return [`No context was shown to keep ${KEPT}% of its accuracy`, limit ?? []].flat().join(". ");
  const held = `It keeps ${KEPT}% of its accuracy up to ${describeSize(atLeast)}`;
  if (under) return `${held}, and not at ${under.segments}`;
  return `${held}${atLeast.segments === lengths.at(-1)?.size.segments ? ", the longest tried" : ", and perhaps beyond"}`;
}

function describeSize({ segments, frames, tokens }: ContextSize): string {
  const sizes = [
    frames && counted(frames, "frame"),
    tokens && `about ${counted(Number(tokens.toPrecision(2)), "token")}`,
  ];
  const known = sizes.filter(Boolean).join(", ");
  return counted(segments, "segment") + (known ? ` (${known})` : "");
}
