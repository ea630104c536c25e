import type { OptionProbabilities } from "../../../protos/types.ts";
import { withoutReasoning } from "../../evaluation/plain-text.ts";

/** The largest number of top log-probabilities per token that every server supports. */
export const LIKELIEST_TOKENS = 20;

/** One token of a reply, and the likeliest tokens for that place. */
export interface Step {
  token: string;
  likeliest: { token: string; logprob: number }[];
}

const LETTER = /^[\s(["'*]*([A-Z])[\s)\]"'*.:,]*$/;
/** What follows shows that a capital starts a word, or is the word "A" or "I". */
const GOES_ON = /^['’-]?[\p{L}\d]/u;
const IS_A_WORD = /^[AI] (?!is\b)\p{Ll}/u;

/**
 * How likely each letter was at the token where the reply names its option; its spellings ("B", " B") are added up.
 * Empty unless the reply opens with a letter or names only one. Undefined when the server gave no probabilities.
 */
export function letterProbabilities(text: string, steps: Step[] = []): OptionProbabilities | undefined {
  if (!steps.some(({ likeliest }) => likeliest.length > 0)) return undefined;
  const named = lettersNamed(withoutReasoning(text).trim(), steps);
  const [first] = named;
  const byLetter: Record<string, number> = {};
  if (first && (first.opens || named.every(({ letter }) => letter === first.letter))) {
    for (const { token, logprob } of first.step.likeliest) {
      const letter = LETTER.exec(token)?.[1];
      if (letter) byLetter[letter] = Math.min(1, (byLetter[letter] ?? 0) + Math.exp(logprob));
    }
  }
  return { byLetter };
}

/** The tokens may begin with reasoning and end with a special token, so the answer is looked for among them. */
function lettersNamed(answer: string, steps: Step[]): { letter: string; step: Step; opens: boolean }[] {
  const written = steps.map(({ token }) => token).join("");
  // A character that is split between tokens is not spelt out by them, so only the plain start can be matched.
  const plainStart = /^[\x20-\x7e\n]*/.exec(answer)?.[0] ?? "";
  const start = plainStart ? written.replace(/<[^<>]*>\s*$/, "").lastIndexOf(plainStart) : -1;
  if (start < 0) return [];
  let end = 0;
  return steps.flatMap((step) => {
    end += step.token.length;
    const letter = LETTER.exec(step.token)?.[1];
    if (!letter) return [];
    const at = end - step.token.length + step.token.indexOf(letter);
    const [before, from] = [written.slice(start, at), written.slice(at, at + 5)];
    const inWord = /[\p{L}\d]$/u.test(before) || GOES_ON.test(from.slice(1)) || IS_A_WORD.test(from);
    return at < start || inWord ? [] : [{ letter, step, opens: !/[\p{L}\d]/u.test(before) }];
  });
}
