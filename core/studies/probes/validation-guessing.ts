// What answering without the video can achieve by luck, and by habit.
import { at, range } from "../../base/collections.ts";
import { normalCdf } from "../../statistics/distributions.ts";
import { sum } from "../../statistics/summary.ts";

/** A choice among `options` that was right or wrong. */
export interface Guess {
  options: number;
  isRight: boolean;
}

export interface ChoiceItem {
  options: string[];
  /** The index of the right option. */
  right: number;
}

/** The exact test takes quadratic time. Above this size, the normal approximation is close. */
const MOST_EXACT = 3000;

/** The probability that uniform guessing gets at least as many right. */
export function luckOf(guesses: Guess[]): number {
  const right = guesses.filter(({ isRight }) => isRight).length;
  const chances = guesses.map(({ options }) => 1 / options);
  if (chances.length > MOST_EXACT) {
    return normalCdf((sum(chances) + 0.5 - right) / Math.sqrt(sum(chances.map((chance) => chance * (1 - chance)))));
  }
  // The last cell gathers every count from `right` up.
  const counts = new Float64Array(right + 1).fill(1, 0, 1);
  for (const chance of chances) {
    for (let count = right - 1; count >= 0; count--) {
      const moving = (counts[count] as number) * chance;
      counts[count + 1] = (counts[count + 1] as number) + moving;
      counts[count] = (counts[count] as number) - moving;
    }
  }
  return Math.min(1, at(counts, right));
}

/**
 * Given guesses from most to least confident, returns the right ones in the longest prefix where luck explains at most
 * `rate` of them. With k options, each wrong guess implies 1/(k − 1) lucky ones. This is Selective SeqStep+.
 */
export function beyondLuck<T extends Guess>(surestFirst: T[], rate: number): T[] {
  const odds = ({ options }: Guess): number => 1 / (options - 1);
  let lucky = surestFirst.reduce((most, guess) => Math.max(most, odds(guess)), 0);
  let [right, length] = [0, 0];
  for (const [index, guess] of surestFirst.entries()) {
    if (guess.isRight) right += 1;
    else lucky += odds(guess);
    if (lucky <= rate * right) length = index + 1;
  }
  return surestFirst.slice(0, length).filter(({ isRight }) => isRight);
}

type Habit = (items: ChoiceItem[]) => Guess[];

export const HABITS: Record<string, Habit> = {
  "commonest-letter": learning((_text, index) => index),
  "commonest-answer": learning((text) => text.toLowerCase()),
  "longest-option": (items) => items.map((item) => guessBy(item, ({ length }) => length)),
  "shortest-option": (items) => items.map((item) => guessBy(item, ({ length }) => -length)),
};

/** Takes the kind of option that has done best so far. An item never informs its own guess, so the test stays exact. */
function learning(kindOf: (text: string, index: number) => string | number): Habit {
  return (items) => {
    const leads = new Map<string | number, number>();
    return items.map((item) => {
      const kinds = item.options.map(kindOf);
      const guess = guessBy(item, (_text, index) => leads.get(at(kinds, index)) ?? 0);
      for (const index of range(kinds.length)) {
        const kind = at(kinds, index);
        leads.set(kind, (leads.get(kind) ?? 0) + Number(index === item.right) - 1 / kinds.length);
      }
      return guess;
    });
  };
}

function guessBy({ options, right }: ChoiceItem, appealOf: (text: string, index: number) => number): Guess {
  const appeals = options.map(appealOf);
  return { options: options.length, isRight: appeals.indexOf(Math.max(...appeals)) === right };
}
