// The two scores that need no judge. On ASCII text they are those of SQuAD's script and of Google's rouge-score.
import type { Metric } from "../../../protos/types.ts";

export type TextMetric = Exclude<Metric, "judge">;

/** Each takes a reply and its reference, and gives a score from 0 to 1. */
export const TEXT_METRICS: Record<TextMetric, (reply: string, reference: string) => number> = {
  "token-f1": tokenF1,
  "rouge-l": rougeL,
};

export const METRIC_NAMES: Record<Metric, string> = {
  "token-f1": "Token-F1",
  "rouge-l": "ROUGE-L",
  judge: "Judge's grade",
};

const ARTICLES = new Set(["a", "an", "the"]);
const SEPARATOR = /[^\p{L}\p{N}\p{M}\s]/gu;
/** A character of a script that puts no spaces between its words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}]\p{M}*/gu;

export function tokenF1(reply: string, reference: string): number {
  const words = (text: string): string[] => tokens(text, "").filter((word) => !ARTICLES.has(word));
  const [given, wanted] = [words(reply), words(reference)];
  if (given.length + wanted.length === 0) return 1;
  const unmatched = new Map<string, number>();
  for (const word of wanted) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  const shared = given.filter((word) => {
    const left = unmatched.get(word) ?? 0;
    unmatched.set(word, left - 1);
    return left > 0;
  });
  return fMeasure(shared.length, given, wanted);
}

export function rougeL(reply: string, reference: string): number {
  const [given, wanted] = [tokens(reply, " "), tokens(reference, " ")];
  return fMeasure(longestCommonSubsequence(given, wanted), given, wanted);
}

function tokens(text: string, forPunctuation: string): string[] {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Cf}|\p{VS}/gu, "");
  return plain.replace(SEPARATOR, forPunctuation).replace(UNSPACED, " $& ").match(/\S+/g) ?? [];
}

/** The harmonic mean of precision and recall. */
function fMeasure(shared: number, given: string[], wanted: string[]): number {
  return shared === 0 ? 0 : (2 * shared) / (given.length + wanted.length);
}

function longestCommonSubsequence(a: string[], b: string[]): number {
  const lengths = new Uint32Array(b.length + 1);
  for (const word of a) {
    let diagonal = 0;
    for (let column = 1; column <= b.length; column++) {
      const above = lengths[column] as number;
      lengths[column] = word === b[column - 1] ? diagonal + 1 : Math.max(above, lengths[column - 1] as number);
      diagonal = above;
    }
  }
  return lengths[b.length] as number;
}
