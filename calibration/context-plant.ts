// The planted behaviours that an explanation should find: why the model loses what its curve says, and what helps.
import { at } from "../core/base/collections.ts";
import { REMEDIES } from "../core/protocols/explain/conditions.ts";
import { pointerTo, segmentLabel } from "../core/protocols/position/labels.ts";
import type { Cause, Remedy } from "../protos/types.ts";
import { type Curve, plantedCurve } from "./curves.ts";
import { type Context, placeOf } from "./place.ts";
import type { FrameReading } from "./read-frame.ts";

export const CAUSES: Cause[] = ["finding", "mixing", "reading"];

export interface ContextPlant {
  curve: Curve;
  /** They share the loss equally. Default: finding. */
  causes?: Cause[];
  /** It wins back half of the loss. */
  remedy?: Remedy;
  /** With more segments than this, the model knows only some of what it otherwise would. */
  contextLimit?: number;
}

const KEPT_PAST_LIMIT = 0.6;
/** How far a JPEG of the template's grey may be from it, in each channel. */
const GREY = { colour: [124, 116, 104], tolerance: 4 };

/** The share of its accuracy alone that the model keeps, in percent. Undefined where it cannot place the probe. */
export function relativeScoreIn(
  context: Context,
  title: string,
  prompt: string,
  plant: ContextPlant,
): number | undefined {
  const { curve, causes = ["finding"], remedy, contextLimit = Infinity } = plant;
  const texts = new Set(context.filter((part) => typeof part === "string"));
  const hints = new Set([
    `${prompt}\n`,
    ...context.flatMap((_, index) => [segmentLabel(index + 1), pointerTo(index + 1)]),
  ]);
  const shown = context.filter((part) => typeof part !== "string" || !hints.has(part));
  const place = placeOf(shown, title);
  if (!place) return undefined;
  const segments = place.before + place.after + 1;
  if (segments === 1) return 100;

  const isProbe = (part: Context[number]): boolean => typeof part !== "string" && part.sighting?.title === title;
  const position = place.before + 1;
  const isNumbered = context[context.findIndex(isProbe) - 1] === segmentLabel(position);
  const isGone: Record<Cause, boolean> = {
    finding: isNumbered && texts.has(pointerTo(position)),
    mixing: shown.every((part) => isProbe(part) || (typeof part !== "string" && isGrey(part))),
    reading: false,
  };
  const applied = { numberSegments: isNumbered, repeatQuestion: texts.has(`${prompt}\n`) };
  // A pointer comes with numbers, and must not pass for the remedy.
  const isRemedied =
    remedy && !isGone.finding && Object.keys(REMEDIES[remedy]).every((name) => applied[name as keyof typeof applied]);
  const share = (causes.filter((cause) => !isGone[cause]).length / causes.length) * (isRemedied ? 0.5 : 1);
  const loss = 100 - at(plantedCurve(curve, segments), place.before);
  return (100 - share * loss) * (segments > contextLimit ? KEPT_PAST_LIMIT : 1);
}

function isGrey({ sighting, meanColour }: FrameReading): boolean {
  return (
    !sighting && meanColour.every((value, channel) => Math.abs(value - at(GREY.colour, channel)) <= GREY.tolerance)
  );
}
