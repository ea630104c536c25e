// The conditions of an explanation: alone, a position such as 5, a variant of it such as pointed-5, or 4-of-20.
import type { Remedy, Settings } from "../../../protos/types.ts";
import { range } from "../../base/collections.ts";
import type { ConditionRules } from "../common/protocol.ts";
import { POSITION_CONDITIONS } from "../position/conditions.ts";

export const DEFAULT_LENGTHS = [3, 5, 10, 20];

type Prompting = Pick<Settings, "numberSegments" | "repeatQuestion">;

export const REMEDIES: Record<Remedy, Prompting> = {
  numbered: { numberSegments: true },
  repeated: { repeatQuestion: true },
  both: { numberSegments: true, repeatQuestion: true },
};

/** How each variant changes the settings of the position run. */
export const VARIANTS = {
  pointed: { numberSegments: true, pointed: true },
  blank: { numberSegments: true, pointed: true, context: "template" },
  ...REMEDIES,
} as const;

export type Variant = keyof typeof VARIANTS;

const DEPTHS = 3;
const OF_VARIANT = new RegExp(`^(?:${Object.keys(VARIANTS).join("|")})-([1-9]\\d{0,2})$`);
const OF_LENGTH = /^([1-9]\d{0,2})-of-([1-9]\d{0,2})$/;

export function variantCondition(variant: Variant, position: number): string {
  return `${variant}-${position}`;
}

export function lengthCondition(position: number, length: number): string {
  return `${position}-of-${length}`;
}

/** The number of segments, for a condition that tries a length. */
export function lengthOf(condition: string): number | undefined {
  return Number(OF_LENGTH.exec(condition)?.[2]) || undefined;
}

/** The middle of each third of a context. Its very ends would overstate the mean, since models are best there. */
export function depthsOf(length: number): number[] {
  return [...new Set(range(DEPTHS).map((third) => 1 + Math.floor((length * (2 * third + 1)) / (2 * DEPTHS))))];
}

export function lengthConditions(lengths: number[]): string[] {
  return lengths.flatMap((length) => depthsOf(length).map((position) => lengthCondition(position, length)));
}

/** The positions that the explained run asked. */
export function askedPositions(settings: Settings): number[] {
  return POSITION_CONDITIONS.planned(settings).slice(1).map(Number);
}

/** The remedies that add something to these settings, and nothing that they have already. */
export function remediesFor(settings: Prompting): Remedy[] {
  const isNew = (remedy: Remedy): boolean => Object.keys(REMEDIES[remedy]).every((name) => !(name in settings));
  return (Object.keys(REMEDIES) as Remedy[]).filter(isNew);
}

export const EXPLAIN_CONDITIONS: ConditionRules = {
  plural: "conditions",
  examples: "one of an explanation, such as pointed-5",
  spell(text) {
    const name = text.trim().toLowerCase();
    return OF_VARIANT.test(name) || OF_LENGTH.test(name) ? name : POSITION_CONDITIONS.spell(text);
  },
  // Those that every item has.
  planned: (settings) => [...POSITION_CONDITIONS.planned(settings), ...lengthConditions(settings.lengths ?? [])],
  position: (condition) =>
    Number((OF_VARIANT.exec(condition) ?? OF_LENGTH.exec(condition))?.[1] ?? condition) || undefined,
  isComparable: (condition, ...sides) =>
    OF_LENGTH.test(condition) || (POSITION_CONDITIONS.isComparable?.(condition, ...sides) ?? true),
};
