import { optionLetter } from "../../evaluation/item.ts";
import type { Mention } from "./mentions.ts";

interface Word {
  written: string;
  stem: string;
  start: number;
}

const FILLER = /^(?:an?|the|his|her|its|their|it|he|she|they|is|are|was|were|be|being|and|of|at)$/;
/** Words that deny, doubt or reorder, so that a sentence with one states only an option that has it too. */
const CHANGES_MEANING =
  /^(?:no|not|never|nor|neither|nobody|nothing|cannot|\w+n't|without|or|if|whether|might|may|could|would|after|before|less|stops?|fails?|almost|instead|rather)$/;
const MOST_WORDS_BETWEEN = 2;
const FEWEST_WORDS_TO_OMIT_ONE = 4;

/** The one option whose words a sentence has in order, apart from articles and endings: "She opens her umbrella". */
export function findParaphrase(sentence: string, options: string[]): Mention | undefined {
  const words = wordsOf(sentence);
  const said = new Set(words.map(({ stem }) => stem));
  const stems = options.map((option) => wordsOf(option).map(({ stem }) => stem));
  const found = stems.flatMap((own, index): Mention[] => {
    if (words.some(({ written, stem }) => CHANGES_MEANING.test(written) && !own.includes(stem))) return [];
    const rivals = stems.map((other) => other.filter((stem) => !own.includes(stem)));
    if (rivals.some((rival) => rival.length > 0 && rival.every((stem) => said.has(stem)))) return [];
    // A word that every option has does not tell them apart.
    const omitted = own.find((stem) => !said.has(stem) && stems.every((other) => other.includes(stem)));
    const run = findRun(words, own.length < FEWEST_WORDS_TO_OMIT_ONE ? own : own.filter((stem) => stem !== omitted));
    const [first, last] = [run[0], run.at(-1)];
    // "The door is open" does not say that it is opening.
    if (!first || !last || (first === last && !/(?:s|ing)$/.test(first.written))) return [];
    return [{ start: first.start, end: last.start + last.written.length, choice: optionLetter(index), form: "text" }];
  });
  return found.length === 1 ? found[0] : undefined;
}

function findRun(words: Word[], stems: string[]): Word[] {
  for (let from = 0; from < words.length; from++) {
    const run: Word[] = [];
    let next = from;
    for (const stem of stems) {
      const near = words.slice(next, next + MOST_WORDS_BETWEEN + 1);
      const word = near.find((candidate) => candidate.stem === stem);
      if (!word) break;
      run.push(word);
      next += near.indexOf(word) + 1;
    }
    if (run.length === stems.length) return run;
  }
  return [];
}

function wordsOf(text: string): Word[] {
  return [...text.matchAll(/-?\d+(?:[.,:/-]\d+)*|\p{L}+(?:'t)?/gu)]
    .map(({ 0: word, index: start }) => ({ written: word.toLowerCase(), stem: stemOf(word.toLowerCase()), start }))
    .filter(({ written }) => !FILLER.test(written));
}

function stemOf(word: string): string {
  return word.replace(/(?<=\p{L}{2})(?:ing|es|s|e)$/u, "").replace(/(?<=\p{L}{2})([b-df-hj-np-tv-z])\1$/u, "$1");
}
