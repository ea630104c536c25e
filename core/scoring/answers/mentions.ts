import { NUMBER_WORDS } from "../../base/wording.ts";
import { optionLetter } from "../../evaluation/item.ts";
import { BOX, plainText } from "../../evaluation/plain-text.ts";
import { endsClause, firstSentence, followedBy, precededBy } from "./context.ts";
import { findParaphrase } from "./paraphrase.ts";

/** A place where a reply names an option, with the brackets and the "option" or "the" around the name. */
export interface Mention {
  start: number;
  end: number;
  /** Absent when it names no single option: a letter beyond the last, or one beside another option's text. */
  choice: string | undefined;
  /** A `label` is marked as an option's label. A `letter` has no mark, so it may be part of a name like "Gate B". */
  form: "letter" | "letter-or-text" | "label" | "text" | "label-and-text";
}

/** A lone letter, or the text of the options `textOf`, or both at once. */
interface Name {
  start: number;
  end: number;
  letter?: string;
  textOf: string[];
}

// Chinese, Japanese and Korean set letters and words side by side without a space.
const WORD_CHARACTER = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{N}]/u;

const continuesWord = precededBy("[a-z][-'.]", String.raw`\d[.,:/-]`, "[°&]");
const startsCompound = followedBy("[-'&][a-z]", String.raw`\.[a-z]\.`, "[+#]");
const continuesNumber = precededBy(String.raw`\d[.,:/-]`, "(?:^|[ (])[-.]");
const numberGoesOn = followedBy(String.raw`[.,:/-]\d`);
const countsSomethingElse = precededBy(String.raw`\b(?:frame|step|option|choice|video|clip|image|segment)s? #?`);
const followsOpposingPrefix = precededBy(String.raw`\b(?:counter|anti|non)-`);
const followsOpposingWord = precededBy(String.raw`\b(?:counter|anti) `);
const startsLine = precededBy("^");
const numbersAList = followedBy("[.)] [a-z]");
const beforeWord = followedBy(String.raw` ["']?\w`);
const afterOptionWord = precededBy(String.raw`\b(?:option|choice) `);

const FOLLOWS_ANY_LETTER = String.raw` (?:is|isn't|seems|appears|fits|matches|describes|because|since|and|or|nor|but)\b`;
/** Words that follow "A" and "I" only when these are not the article and the pronoun. */
const READS_AS_LETTER: Record<string, typeof beforeWord> = {
  A: followedBy(
    FOLLOWS_ANY_LETTER,
    String.raw` (?:was|as|if|not|would|could|should|might|may|does|doesn't|has|cannot|can't|which|that|the|an?)\b(?!-)`,
    String.raw` (?:based on|given the|according|for|from|in|with|here|rather than|instead|over|(?:can|must) be)\b(?!-)`,
    ` best (?:describes|matches|fits)|[ ][b-z](?:$|[ .,])`,
  ),
  I: followedBy(FOLLOWS_ANY_LETTER),
};

/** Option texts that also glue sentences together, as in "no idea" and "the one on the left". */
const FUNCTION_WORD = /^(?:no|none|all|both|neither|in|on|it|to|up|so|not|and|or|is|the)$/;
const makesOneAPronoun = precededBy(String.raw`\b(?:the|this|that|no|which|each|any|correct|right|best) `);
const beforeOf = followedBy(String.raw` of\b`);

const OPENERS = `[(\\[{<"'【${BOX}]{0,4}`;
const OPENING = new RegExp(
  String.raw`(?<=(${OPENERS}(?:\b(?:the|an?) )?(?:\b(?:option|choice) |选项 ?)?${OPENERS}))`,
  "iy",
);
const CLOSING = /[)\]}>"'】]{0,4}/y;
const LABEL_MARK = new RegExp(`[()[\\]{<【${BOX}]|option|choice|选项`, "i");
const AFTER_LABEL = /^ ?[.:-]? ?$/;

/** Every mention of an option in a plain text, in order. */
export function findMentions(text: string, options: string[]): Mention[] {
  const letters = new Set(options.map((_, index) => optionLetter(index)));
  const names = findNames(text, options);
  const mentions: Mention[] = [];
  let taken: Name | undefined;
  for (const [index, name] of names.entries()) {
    if (name === taken) continue;
    const next = names[index + 1];
    const pair = next && readPair(text, name, next, letters);
    if (pair) taken = next;
    const mention = pair ?? readName(text, name, letters);
    if (mention) mentions.push(mention);
  }
  const opening = firstSentence(text);
  if (opening.endsWith("?") || mentions.some(({ start }) => start < opening.length)) return mentions;
  const paraphrase = findParaphrase(opening, options);
  return paraphrase && !hasOtherUse(text, paraphrase.start, paraphrase.end) ? [paraphrase, ...mentions] : mentions;
}

function readName(text: string, name: Name, letters: Set<string>): Mention | undefined {
  const { start, end } = widen(text, name);
  const { letter, textOf } = name;
  // The prompt asks for a label, so a letter that is also some option's text is read as the label.
  if (letter === undefined || (!letters.has(letter) && textOf.length > 0)) {
    return { start, end, choice: textOf.length === 1 ? textOf[0] : undefined, form: "text" };
  }
  if (startsCompound(text, name.end)) return undefined;
  const bare = textOf.length > 0 && !textOf.includes(letter) ? "letter-or-text" : "letter";
  const form = LABEL_MARK.test(text.slice(start, end)) ? "label" : bare;
  return { start, end, choice: letters.has(letter) ? letter : undefined, form };
}

/** Reads "(B) Hat" and "Hat (B)" as one mention. */
function readPair(text: string, first: Name, second: Name, letters: Set<string>): Mention | undefined {
  const [left, right] = [widen(text, first), widen(text, second)];
  const gap = text.slice(left.end, right.start);
  const labelFirst = first.letter !== undefined && second.textOf.length > 0 && AFTER_LABEL.test(gap);
  const labelLast = gap.length <= 1 && gap !== "\n" && text[right.start] === "(" && text[right.end - 1] === ")";
  const [label, named] = labelFirst ? [first, second] : [second, first];
  if (!(labelFirst || labelLast) || label.letter === undefined || named.textOf.length === 0) return undefined;
  const agree = letters.has(label.letter) && named.textOf.includes(label.letter);
  // In "B. The key is elsewhere" the text only starts the next sentence.
  const newSentence = !agree || /^\. (?:the|an?) $/i.test(text.slice(left.end, second.start));
  if (newSentence && !endsClause(text, right.end)) return undefined;
  return { start: left.start, end: right.end, choice: agree ? label.letter : undefined, form: "label-and-text" };
}

function widen(text: string, { start, end }: Name): { start: number; end: number } {
  OPENING.lastIndex = start;
  CLOSING.lastIndex = end;
  return { start: start - (OPENING.exec(text)?.[1]?.length ?? 0), end: end + (CLOSING.exec(text)?.[0].length ?? 0) };
}

/** Where names overlap, the first wins, and then the longest: "red car" is not a mention of "red". */
function findNames(text: string, options: string[]): Name[] {
  const spellings = spellingsOf(options);
  const candidates = [...findLetters(text, spellings), ...findTexts(text, spellings)];
  candidates.sort((a, b) => a.start - b.start || b.end - a.end);
  const names: Name[] = [];
  for (const name of candidates) if (name.start >= (names.at(-1)?.end ?? 0)) names.push(name);
  return names;
}

function* findLetters(text: string, spellings: Map<string, string[]>): Iterable<Name> {
  for (const { 0: written, index: start } of text.matchAll(/\b[a-z]\b/gi)) {
    const end = start + 1;
    const letter = written.toUpperCase();
    if (!standsApart(text, start, end) || continuesWord(text, start)) continue;
    const readsAsLetter = READS_AS_LETTER[letter];
    const mayBeWord = readsAsLetter && beforeWord(text, end) && !afterOptionWord(text, start);
    if (mayBeWord && !readsAsLetter(text, end)) continue;
    yield { start, end, letter, textOf: spellings.get(written.toLowerCase()) ?? [] };
  }
}

function* findTexts(text: string, spellings: Map<string, string[]>): Iterable<Name> {
  const folded = foldCase(text);
  for (const [spelling, textOf] of spellings) {
    if (/^[a-z]$/.test(spelling)) continue;
    for (let start = folded.indexOf(spelling); start >= 0; start = folded.indexOf(spelling, start + spelling.length)) {
      const end = start + spelling.length;
      if (standsApart(text, start, end) && !hasOtherUse(text, start, end)) yield { start, end, textOf };
    }
  }
}

function hasOtherUse(text: string, start: number, end: number): boolean {
  const spelling = text.slice(start, end).toLowerCase();
  if (followsOpposingPrefix(text, start)) return true;
  if (spelling === "clockwise" && followsOpposingWord(text, start)) return true;
  if (FUNCTION_WORD.test(spelling)) return !endsClause(text, end);
  if (spelling === "one") return makesOneAPronoun(text, start) || beforeOf(text, end);
  if (/^\d/.test(spelling) && (continuesNumber(text, start) || countsSomethingElse(text, start))) return true;
  if (/^\d+$/.test(spelling) && startsLine(text, start) && numbersAList(text, end)) return true;
  return /\d$/.test(spelling) && numberGoesOn(text, end);
}

function standsApart(text: string, start: number, end: number): boolean {
  const joins = (index: number): boolean =>
    WORD_CHARACTER.test(text.charAt(index - 1)) && WORD_CHARACTER.test(text.charAt(index));
  return !joins(start) && !joins(end);
}

/** The ways to write each option's text, with the letters of the options that are written so. */
function spellingsOf(options: string[]): Map<string, string[]> {
  const exact = options.map((option) => foldCase(plainText(option)).replace(/(?<=.)[.!]$/, ""));
  const spellings = new Map<string, string[]>();
  for (const [index, text] of exact.entries()) {
    const loose = looseSpelling(text);
    for (const spelling of loose === undefined || exact.includes(loose) ? [text] : [text, loose]) {
      if (!/[\p{L}\p{N}\p{S}]/u.test(spelling)) continue;
      spellings.set(spelling, [...(spellings.get(spelling) ?? []), optionLetter(index)]);
    }
  }
  return spellings;
}

/** A small number in its other form, or a text without its article. */
function looseSpelling(text: string): string | undefined {
  if (/^\d+$/.test(text)) return NUMBER_WORDS[Number(text)];
  if (NUMBER_WORDS.includes(text)) return String(NUMBER_WORDS.indexOf(text));
  return /^(?:an?|the) (?!and |or )(.{2,})/.exec(text)?.[1];
}

/** Lower case without hyphens in words, and with every index kept: İ is the one capital whose small form is longer. */
function foldCase(text: string): string {
  return text
    .replaceAll("İ", "i")
    .toLowerCase()
    .replace(/(?<=[a-z]{2})-(?=[a-z]{2})/g, " ");
}
