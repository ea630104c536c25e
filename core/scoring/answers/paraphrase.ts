import { at } from "../../base/collections.ts";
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
/** Stems that count as one. Before a direction, the verb of motion says nothing more. */
const SAME_STEM = new Map(Object.entries({ go: "mov", travel: "mov", spin: "mov", rotat: "mov", toward: "to" }));
const WORD = /(?:counter|anti)[- ]?clockwise|-?\d+(?:[.,:/-]\d+)*|\p{L}+(?:'t)?/giu;
const MOST_WORDS_BETWEEN = 2;
const FEWEST_WORDS_TO_OMIT_ONE = 4;

/** The one option whose words a sentence has in order, apart from articles and endings: "She opens her umbrella". */
export function findParaphrase(sentence: string, options: string[]): Mention | undefined {
  const words = inActiveVoice(sentence, wordsOf(sentence));
  const said = new Set(words.map(({ stem }) => stem));
  const stems = options.map((option) => wordsOf(option).map(({ stem }) => stem));
  const found = stems.flatMap((own, index): Mention[] => {
    if (words.some(({ written, stem }) => CHANGES_MEANING.test(written) && !own.includes(stem))) return [];
    const rivals = stems.map((other) => other.filter((stem) => !own.includes(stem)));
    if (rivals.some((rival) => rival.length > 0 && rival.every((stem) => said.has(stem)))) return [];
    // A word that every option has does not tell them apart.
    const omitted = own.find((stem) => !said.has(stem) && stems.every((other) => other.includes(stem)));
    const run = findRun(words, own.length < FEWEST_WORDS_TO_OMIT_ONE ? own : own.filter((stem) => stem !== omitted));
    const [first, ...rest] = run.toSorted((a, b) => a.start - b.start);
    if (!first || (rest.length === 0 && !saysAlone(first, at(options, index)))) return [];
    const last = rest.at(-1) ?? first;
    return [{ start: first.start, end: last.start + last.written.length, choice: optionLetter(index), form: "text" }];
  });
  return found.length === 1 ? found[0] : undefined;
}

/** "The door is open" does not say that it is opening, and "it moves" does not say that it is spinning. */
function saysAlone({ written }: Word, option: string): boolean {
  return (
    /(?:s|ing|ward|wise)$/.test(written) && wordsOf(option).some((word) => stemOf(word.written) === stemOf(written))
  );
}

/** "The wall is being painted" has the words of "painting the wall". */
function inActiveVoice(sentence: string, words: Word[]): Word[] {
  const verb = words.find(
    ({ written, start }) => written.endsWith("ed") && sentence.slice(0, start).endsWith(" being "),
  );
  return verb ? [verb, ...words.filter((word) => word !== verb)] : words;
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
  return [...text.matchAll(WORD)]
    .map(({ 0: word, index: start }) => {
      const stem = stemOf(word.toLowerCase());
      return { written: word.toLowerCase(), stem: SAME_STEM.get(stem) ?? stem, start };
    })
    .filter(({ written }) => !FILLER.test(written));
}

function stemOf(word: string): string {
  return word
    .replace(/^(?:counter|anti)[- ]?(?=clockwise)/, "counter")
    .replace(/(?<=\p{L}{2})(?:ing|(?<!e)ed|es|s|e)$/u, "")
    .replace(/(?<=\p{L}{2})([b-df-hj-np-tv-z])\1$/u, "$1");
}
