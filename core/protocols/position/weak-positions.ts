// A half's weak positions are the worst in the other half. Otherwise bad luck that passes would look like a cure.
import { at } from "../../base/collections.ts";
import { curveOf, type ItemScores } from "../../statistics/scores.ts";

const MOST_WEAK = 3;

export function weakCount(positions: number[]): number {
  return Math.min(MOST_WEAK, Math.ceil(positions.length / 2));
}

/** In order. The last scores of each item are those of the positions. */
export function worstPositions(items: ItemScores[], positions: number[]): number[] {
  const raw = curveOf(items).slice(-positions.length);
  // Dips are mostly wider than one position, so the neighbours tell a weak position from an unlucky one.
  const curve = raw.map((own, index) => (2 * own + (raw[index - 1] ?? own) + (raw[index + 1] ?? own)) / 4);
  const worstFirst = [...positions.keys()].sort((a, b) => at(curve, a) - at(curve, b));
  return worstFirst
    .slice(0, weakCount(positions))
    .map((index) => at(positions, index))
    .sort((a, b) => a - b);
}

export function partOfContext(position: number, segments: number): "start" | "middle" | "end" {
  const depth = (position - 1) / (segments - 1);
  return depth <= 0.2 ? "start" : depth < 0.8 ? "middle" : "end";
}
