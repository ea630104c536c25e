// Whether the model retreats to one letter at some positions. A model that only gets worse gives more wrong answers of
// every letter, so a letter counts only by how far it exceeds its even share of the wrong answers.
import type { LetterFallback, Warning } from "../../../../protos/types.ts";
import { at, groupBy, range } from "../../../base/collections.ts";
import { formatPercent, formatPValue } from "../../../base/wording.ts";
import { optionLetter } from "../../../evaluation/item.ts";
import type { TrialResult } from "../../../evaluation/results.ts";
import { MIN_CLIPS } from "../../../statistics/jackknife.ts";
import { seededRandom } from "../../../statistics/random.ts";
import { addTo } from "../../../statistics/scores.ts";
import { flippedSums, tailShare } from "../../../statistics/sign-flips.ts";
import { mean, sum } from "../../../statistics/summary.ts";
import { FLIPS, SIGNIFICANCE } from "../evidence/flip-test.ts";

const ROUNDING = 1e-9;

/** Each row is an item's trial alone, and then its trial at each position. */
export function findLetterFallback(all: TrialResult[][], positions: number[]): LetterFallback | undefined {
  const rows = all.filter((trials) => trials.every(({ truth }) => truth?.length === 1));
  const letters = [...new Set(rows.flat().flatMap(({ choice }) => choice ?? []))].sort();
  const clips = [...groupBy(rows, (trials) => at(trials, 0).clip).values()];
  if (letters.length === 0 || clips.length < MIN_CLIPS) return undefined;

  // Results that list no options are taken to offer every letter that they use.
  const usual = new Set([...letters, ...rows.map((trials) => at(trials, 0).truth as string)]);
  const cells = letters.flatMap((letter) => positions.map((position, index) => ({ letter, position, index })));
  const vectors = clips.map((own) => {
    const totals = cells.map(() => 0);
    for (const trials of own) {
      const [alone = [], ...placed] = trials.map((trial) => excessOf(trial, letters, usual));
      addTo(
        totals,
        letters.flatMap((_, letter) => placed.map((excess) => at(excess, letter) - at(alone, letter))),
      );
    }
    return totals;
  });
  const spreads = cells.map((_, cell) => Math.sqrt(sum(vectors.map((vector) => at(vector, cell) ** 2))));
  const scores = flippedSums(vectors, cells.length, FLIPS, seededRandom("letter flips")).map((sums) =>
    sums.map((total, cell) => (at(spreads, cell) < ROUNDING ? 0 : total / at(spreads, cell))),
  );
  // Against the largest score of each flip, which corrects for the number of letters and positions.
  const pValueOf = tailShare(scores.map((flip) => Math.max(...flip)));
  const shareOf = (letter: string, column: number): number =>
    100 * mean(rows.map((trials) => Number(at(trials, column).choice === letter)));
  const found = cells
    .map((cell, index) => ({ ...cell, pValue: pValueOf(at(at(scores, 0), index)) }))
    .filter(({ letter, index, pValue }) => pValue <= SIGNIFICANCE && shareOf(letter, index + 1) > shareOf(letter, 0));
  const [clearest] = found.toSorted((a, b) => a.pValue - b.pValue);
  if (!clearest) return undefined;
  const { letter, pValue } = clearest;
  const own = found.filter((cell) => cell.letter === letter);
  return {
    letter,
    positions: own.map(({ position }) => position),
    share: mean(own.map(({ index }) => shareOf(letter, index + 1))),
    shareAlone: shareOf(letter, 0),
    pValue,
  };
}

/** For each letter: 1 if it was wrongly chosen, less its even share of that wrong answer. */
function excessOf({ choice, truth, options }: TrialResult, letters: string[], usual: Set<string>): number[] {
  if (choice === undefined || choice === truth) return letters.map(() => 0);
  const wrong = (options?.length ? range(options.length).map(optionLetter) : [...usual]).filter((one) => one !== truth);
  return letters.map((letter) => Number(letter === choice) - Number(wrong.includes(letter)) / wrong.length);
}

export function letterWarning({ letter, positions, share, shareAlone, pValue }: LetterFallback): Warning {
  const message =
    `The model falls back on ${letter} at ${positions.length > 1 ? "positions" : "position"} ${positions.join(", ")}: ` +
    `it answers ${letter} in ${formatPercent(share)} of its replies there, and in ${formatPercent(shareAlone)} with the ` +
    `probe alone (${formatPValue(pValue)}). It is likely guessing there, so its score depends on how often ${letter} is right.`;
  return { reason: "LETTER_FALLBACK", message };
}
