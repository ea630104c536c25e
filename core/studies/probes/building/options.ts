// Which wrong options a question gets, and where its right option is placed.
import { at, range } from "../../../base/collections.ts";
import { NUMBER_WORDS } from "../../../base/wording.ts";
import { optionLetter } from "../../../evaluation/item.ts";
import { seededRandom } from "../../../statistics/random.ts";

const ABOUT_OTHER_OPTIONS = /\b(all|none|both|neither) of (the above|these)\b/i;

/** Equal for texts that differ only in case, punctuation, a leading article or the spelling of a number. */
export function gistOf(text: string): string {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .match(/(?:-(?=\d))?[\p{L}\p{M}\p{N}\p{S}]+/gu) ?? [text];
  return words
    .map((word) => (NUMBER_WORDS.includes(word) ? NUMBER_WORDS.indexOf(word) : word))
    .join(" ")
    .replace(/^(a|an|the) /, "");
}

export function holdsAnswer(question: string, answer: string): boolean {
  const gist = gistOf(answer);
  // A single letter or "one" appears in many questions by chance.
  return !/^[a-z1]$/.test(gist) && ` ${gistOf(question)} `.includes(` ${gist} `);
}

/** In their order, without any that repeats the answer or another. */
export function usableDistractors(answer: string, offered: string[]): string[] {
  const seen = new Set([gistOf(answer), ""]);
  const usable = offered.filter((text) => !ABOUT_OTHER_OPTIONS.test(text) && seen.size < seen.add(gistOf(text)).size);
  return usable.map((text) => styledLike(answer, text));
}

/** The answer came from another call, and a capital or a full stop that it alone has would give it away. */
function styledLike(answer: string, text: string): string {
  const ended = text.replace(/(?<=.)\.$/, "") + (answer.endsWith(".") ? "." : "");
  if (/^\p{Lu}/u.test(answer)) return ended.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
  return /^\p{Ll}/u.test(answer) ? ended.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase()) : ended;
}

interface Unlettered {
  id: string;
  task: string;
  answer: string;
  distractors: string[];
}

/**
 * Gives each answer the letter that its task has used least. Ties go to the letter used least over all tasks. `earlier`
 * holds the questions that already have their letters.
 */
export function dealOptions(
  questions: Unlettered[],
  earlier: { task: string; answer: string }[],
  seed: number,
): Map<string, { options: string[]; answer: string }> {
  const uses = new Map<string, number>();
  const usesOf = (...key: string[]): number => uses.get(JSON.stringify(key)) ?? 0;
  const use = (task: string, letter: string): void => {
    for (const key of [[task, letter], [letter]]) uses.set(JSON.stringify(key), usesOf(...key) + 1);
  };
  for (const { task, answer } of earlier) use(task, answer);

  const random = seededRandom("probe options", seed);
  const dealt = random.shuffled(questions).map(({ id, task, answer, distractors }) => {
    if (distractors.length === 0) return [id, { options: [] as string[], answer }] as const;
    const letters = range(distractors.length + 1).map(optionLetter);
    const rarestFirst = random
      .shuffled(letters)
      .sort((a, b) => usesOf(task, a) - usesOf(task, b) || usesOf(a) - usesOf(b));
    const letter = at(rarestFirst, 0);
    use(task, letter);
    return [
      id,
      { options: random.shuffled(distractors).toSpliced(letters.indexOf(letter), 0, answer), answer: letter },
    ] as const;
  });
  return new Map(dealt);
}
