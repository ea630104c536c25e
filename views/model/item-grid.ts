// Reads the rows of the item grid.

import { noOutcomes } from "../../core/evaluation/results.ts";
import { reaches } from "../../core/protocols/budget/labels.ts";
import type { GridRow, Outcome } from "../../protos/types.ts";

export const NO_OUTCOME = ".";

const BY_LETTER = new Map(Object.keys(noOutcomes()).map((outcome) => [outcome.charAt(0), outcome as Outcome]));
/** How far an open-ended score must move to count as a flip, as in a comparison. */
const FLIP_POINTS = 25;

export function outcomeAt({ outcomes }: GridRow, column: number): Outcome | undefined {
  return BY_LETTER.get(outcomes.charAt(column));
}

export function hasOutcome({ outcomes }: GridRow, outcome: Outcome): boolean {
  return outcomes.includes(outcome.charAt(0));
}

/** Undefined where there is no reply, since a fault is not a wrong answer. */
export function scoreAt(row: GridRow, column: number): number | undefined {
  const outcome = outcomeAt(row, column);
  if (outcome === undefined || outcome === "failed") return undefined;
  return row.scores[column] ?? Number(outcome === "correct");
}

/** Right under one condition and not under another. */
export function isFlipped(row: GridRow): boolean {
  const scores = [...row.outcomes].flatMap((_, column) => scoreAt(row, column) ?? []);
  return reaches(100 * (Math.max(...scores) - Math.min(...scores)), FLIP_POINTS);
}

export interface Filter {
  name: string;
  meaning: string;
  holds(row: GridRow): boolean;
}
