import { FramegaugeError } from "../../base/errors.ts";
import { POLICIES, type Policy } from "../../evaluation/budget-sampling.ts";

/** The question without any frames. */
export const TEXT = "text";

/** A visual condition. It has either `frames` or `fps`. */
export interface Budget {
  frames?: number;
  fps?: number;
  /** The most pixels in one frame. */
  pixels: number;
  policy: Policy;
  /** From 1 in the repeat control, whose frame times are shifted. */
  shift?: number;
  /** Marks a run that another tool made in its own way, such as `input224`. It never replaces the plain budget. */
  tag?: string;
}

export const DEFAULT_PIXELS = 151_200;

/** The paper's caps are named by their rounded thousands. */
const NAMED_PIXELS = new Map([
  ["76k", DEFAULT_PIXELS / 2],
  ["151k", DEFAULT_PIXELS],
  ["302k", DEFAULT_PIXELS * 2],
]);

const BUDGET = new RegExp(
  String.raw`^(?:(?<frames>[1-9]\d{0,5})f|(?<fps>\d{1,3}(?:\.\d{1,4})?)fps)(?:@(?<pixels>[1-9]\d{0,4}k))?` +
    String.raw`(?:/(?<policy>${POLICIES.join("|")}))?(?:/shift-(?<shift>[1-9]\d?))?(?:\+(?<tag>[\w-]{1,40}))?$`,
);

/** Undefined for `text`, and for anything that is not a budget. */
export function parseBudget(condition: string): Budget | undefined {
  const { frames, fps, pixels, policy = "uniform", shift, tag } = BUDGET.exec(condition)?.groups ?? {};
  if (!frames && !(Number(fps) > 0)) return undefined;
  return {
    ...(frames ? { frames: Number(frames) } : { fps: Number(fps) }),
    pixels: pixels ? (NAMED_PIXELS.get(pixels) ?? 1000 * Number.parseInt(pixels, 10)) : DEFAULT_PIXELS,
    policy: policy as Policy,
    ...(shift && { shift: Number(shift) }),
    ...(tag && { tag }),
  };
}

/** The shortest spelling, so that one budget has one name. */
export function budgetName({ frames, fps, pixels, policy, shift, tag }: Budget): string {
  return [
    frames === undefined ? `${fps}fps` : `${frames}f`,
    pixels === DEFAULT_PIXELS ? "" : `@${Math.round(pixels / 1000)}k`,
    policy === "uniform" ? "" : `/${policy}`,
    shift ? `/shift-${shift}` : "",
    tag ? `+${tag}` : "",
  ].join("");
}

/** The canonical name of a condition that a user wrote, or undefined if it does not belong to this protocol. */
export function budgetConditionName(text: string): string | undefined {
  const condition = text.trim().toLowerCase();
  const budget = parseBudget(condition);
  return condition === TEXT ? TEXT : budget && budgetName(budget);
}

/** The budget of a condition that is known to be one of this protocol's. Undefined for `text`. */
export function budgetOf(condition: string): Budget | undefined {
  const budget = parseBudget(condition);
  if (budget || condition === TEXT) return budget;
  throw new FramegaugeError("invalid", "CONDITION_UNKNOWN", `${JSON.stringify(condition)} is not a budget.`);
}
