import { at } from "../../base/collections.ts";
import { BOX } from "../../evaluation/plain-text.ts";
import { endsClause, followedBy, precededBy } from "./context.ts";
import type { Mention } from "./mentions.ts";

/** What a reply does with the option that it names. */
export type Stance =
  | "declared" // The answer is B.
  | "endorsed" // B is correct.
  | "concluded" // So B.
  | "standalone" // B.
  | "mentioned" // He wears a hat.
  | "rejected" // B is wrong.
  | "passing"; // If it were B. There is no hat. Gate B.

/** One mention, or several that are named together. "A or B" has no `choice`. */
export interface Statement extends Mention {
  stance: Stance;
}

const HEDGE = "(?:(?:most |more )?(?:likely|probably)|clearly|definitely|actually|indeed|therefore|thus|still|then)";
const IS = `(?:is|was|'s|(?:would|should|must|will|has to|(?:seems|appears) to) be|remains)`;
const LINK = `(?: ${HEDGE})? ?[:=,-]?[ \\n]?`;
const NOT = String.raw`(?:\b(?:not|no|never|neither|nor|cannot|without)|n't)(?! (?:a )?doubt)`;
const IN_CLAUSE = String.raw`(?!\b(?:but|so|because|therefore|thus|hence|and)\b| - )[^.,;:!?\n]`;
const IN_LIST = String.raw`(?!\b(?:is|are|was|were|it|he|she|they|only|just)\b)${IN_CLAUSE}`;
const SENTENCE_START = "(?:^|[.!?] ?)";
const SECOND_THOUGHT = "(?:wait|actually|correction|sorry|on second thoughts?|on reflection|I mean|I meant|make that)";

const isDeclared = precededBy(
  String.raw`\b(?:answer|(?:correct|right|best|final|my) (?:option|choice|letter|one|guess))` +
    String.raw`(?:(?: (?:here|to [^.\n]{1,40}|for [^.\n]{1,40}))?(?: ${HEDGE})? ${IS})?["']?${LINK}`,
  String.raw`\b(?:option|choice|letter|selection|prediction)["']?: ?`,
  String.raw`\b(?:I|we)(?:'d|'ll|'m| will| would| am)? (?:choose|select|pick|say|go(?:ing)? with)${LINK}`,
  String.raw`\b(?:change|switch)(?: my answer)? to `,
  "(?:答案|正确选项|正確選項|答え|正解|정답)(?:应该|应当|应)?[是为為は은]?:?[ \\n]?",
  "(?:选择|选|選)[ :]?",
  String.raw`\b(?:respuesta|réponse|antwort|resposta|risposta)(?: correct[ae]| correta)?(?: (?:es|est|ist|é|è))?${LINK}`,
);
const isWrongAnswer = precededBy(String.raw`\b(?:wrong|incorrect|tempting|other) (?:answer|option|choice)(?: is)?:? ?`);
const isRevised = precededBy(String.raw`\b${SECOND_THOUGHT}[,.:!]{0,3} (?:no[,.] )?(?:it(?:'s| ${IS}) )?`);
const isEndorsed = followedBy(
  String.raw` ${IS}(?: ${HEDGE})? (?:the |my )?(?:correct|right(?! \w)|best|better|answer|most (?:likely|accurate|appropriate))\b`,
  " (?:best (?:describes|matches|fits)|(?:fits|matches) best)",
  String.raw` ?[:(-] ?(?:(?:this is )?correct|yes)\b(?! \w)| ?[✓✔✅]|是?正确`,
);
const isConcluded = precededBy(
  String.raw`\b(?:so|therefore|thus|hence|leaves|leaving|I (?:think|believe|guess))[,:]? (?:it(?:'s| ${IS}) )?`,
  String.raw`(?:${SENTENCE_START}|\bbut |, )(?:it ?${IS} )?(?:${HEDGE} )(?<!then )`,
  "(?:→|=>|->|所以|因此),? ?",
);
const isIdentified = precededBy(String.raw`(?:\b(?:it|this|that) ?${IS}|\bis:|\bbut)${LINK}`, String.raw`\bis:\n`);
const isPointedAt = precededBy(String.raw`\b(?:is|are|was|were|be|matches|corresponds to):? `, "[a-z]{2}, ");
const startsSentence = precededBy(SENTENCE_START, "^(?:assistant|response|output|A): ");

const isRuledOut = precededBy(
  String.raw`(?:\bnot|n't|\bneither|\bnor)(?: be| choose| pick| select)? `,
  String.raw`\b(?:rather than|instead of|other than|except|rul(?:e|es|ing) out|(?:eliminat|exclud)(?:e|es|ing)) `,
  "不[是选]",
);
const isCalledWrong = followedBy(
  String.raw`(?: (?:${IS}|are)(?: also| ${HEDGE})?| ?[:(-]) ?(?:wrong|incorrect|ruled out|eliminated|a mistake)\b`,
  String.raw` (?:is|are|was|can|could)(?: ?not|n't|'t)(?: be)? (?:the )?(?:correct|right|answer|best)\b`,
  String.raw`(?:\?| ?[:-]) no\b(?! \w)| ?[✗✘❌]|是?(?:错|不对|不正确)`,
);
const followsDenial = precededBy(
  // A denial stops at a verb: "the thing that is not shown is B" chooses B.
  String.raw`${NOT} (?:(?!\b(?:is|are|was|were)\b)${IN_CLAUSE}){0,50}`,
  String.raw`(?:${NOT} (?:think|believe|say|mean|sure)|\b(?:if|whether|unless|suppose|I doubt))\b(?:${IN_CLAUSE}){0,50}`,
  // It covers a whole list, and all that "no sign that" introduces.
  `${NOT} (?:${IN_CLAUSE}){1,60}(?:, (?:${IN_LIST}){1,40}){1,5}(?<=, (?:or|nor) [^,]{0,40})`,
  String.raw`\b(?:no|nor|not|without)\b[^.,;\n]{0,20} (?:sign|indication|evidence|suggestion)s? (?:that|of)\b(?:${IN_CLAUSE}){0,80}`,
  String.raw`\b(?:other|remaining) (?:options|choices|answers),? (?:such as|like|of) (?:${IN_CLAUSE}|,){0,80}`,
  "没有[^.,\\n]{0,10}",
);
const followsDeniedEntry = precededBy(`${NOT} (?:${IN_CLAUSE}){1,60}(?:, (?:${IN_LIST}){0,40}){1,5}`);
const listEndsInOr = followedBy(`(?:${IN_LIST}|,){0,80} n?or `);
const precedesDenial = followedBy(
  String.raw` (?:is|are|was|were|does|do|did|can|could|would)(?: ?not|n't|'t| never| absent| unlikely)\b`,
  String.raw` (?:only )?if\b| can be (?:ruled out|eliminated|excluded)`,
);
const isDismissed = followedBy(String.raw`(?: ?[:(-]|(?<=\))) ?(?:there (?:is|are) )?(?:not?|never)\b`);
/** The "A:" that answers a "Q:". */
const headsAnAnswer = followedBy(String.raw`(?<=^A): \S`);

const ALTERNATIVE =
  /^,? ?\(?(?:or|nor|and\/or|\/|或者?|还是|(?:or |but )?(?:maybe|possibly|perhaps))(?: it's| maybe| possibly| perhaps)? ?$/i;
const ENUMERATION = /^(?:,? ?(?:and|&|和) ?|, ?| )$/i;
const startsOwnClause = followedBy(String.raw` (?:is|isn't|was|does|doesn't|has)\b`);
const endsListLabel = followedBy(String.raw`[.:]? \S`);

/** Whether a reply has second thoughts in this stretch of it. */
export function reconsiders(text: string): boolean {
  return new RegExp(String.raw`${SENTENCE_START}(?:but |no, |hmm, )?${SECOND_THOUGHT}\b`, "im").test(text);
}

export function readStatements(text: string, mentions: Mention[]): Statement[] {
  const statements = joinMentions(text, mentions).map((mention) => ({ ...mention, stance: stanceOf(text, mention) }));
  const listed = findListed(text, statements);
  return statements.filter((statement) => !listed.has(statement) && statement.stance !== "passing");
}

function stanceOf(text: string, { start, end, form }: Mention): Stance {
  const byLetter = form !== "text";
  if (isRuledOut(text, start) || isWrongAnswer(text, start) || isCalledWrong(text, end)) {
    return byLetter ? "rejected" : "passing";
  }
  if (followsDenial(text, start) || precedesDenial(text, end)) return "passing";
  if (followsDeniedEntry(text, start) && listEndsInOr(text, end)) return "passing";
  if (text.slice(start, end).includes(BOX) || isDeclared(text, start)) return "declared";
  if (isEndorsed(text, end)) return isRevised(text, start) ? "declared" : "endorsed";
  if (isDismissed(text, end) || headsAnAnswer(text, end)) return "passing";
  const complete = endsClause(text, end);
  if (complete && isRevised(text, start)) return "declared";
  if (complete && isConcluded(text, start)) return "concluded";
  if (startsSentence(text, start) && (complete || (form === "label" && !startsOwnClause(text, end))))
    return "standalone";
  if (complete && byLetter && isIdentified(text, start)) return "standalone";
  if (form === "letter-or-text") return "passing";
  return form !== "letter" || (complete && isPointedAt(text, start)) ? "mentioned" : "passing";
}

function joinMentions(text: string, mentions: Mention[]): Mention[] {
  const joined: Mention[] = [];
  for (const mention of mentions) {
    const last = joined.at(-1);
    if (last && namedTogether(text, last, mention)) {
      const choice = last.choice === mention.choice ? last.choice : undefined;
      joined[joined.length - 1] = { ...last, end: mention.end, choice };
    } else joined.push(mention);
  }
  return joined;
}

function namedTogether(text: string, first: Mention, second: Mention): boolean {
  const gap = text.slice(first.end, second.start);
  if (ALTERNATIVE.test(gap)) return true;
  const alike = (first.form === "text") === (second.form === "text");
  const echoed = gap === " " && second.form === "label-and-text";
  return alike && !echoed && ENUMERATION.test(gap) && !startsOwnClause(text, second.end);
}

/** Entries of an echoed or annotated option list: labels in alphabetical order, none of which is a choice. */
function findListed(text: string, statements: Statement[]): Set<Statement> {
  const entries = statements.filter(
    ({ stance, form, end }) =>
      stance !== "rejected" &&
      stance !== "endorsed" &&
      (form === "label-and-text" || (form !== "text" && stance === "standalone" && endsListLabel(text, end))),
  );
  const listed = new Set<Statement>();
  for (let index = 1; index < entries.length; index++) {
    const [previous, entry] = [at(entries, index - 1), at(entries, index)];
    const ascending = previous.choice && entry.choice && previous.choice < entry.choice;
    const goesOn = entry.stance === "standalone" || entry.stance === "mentioned";
    // After a heading like "Answer:", the first entry is part of a list only if the next one follows immediately.
    const heads = previous.stance === "declared" || previous.stance === "concluded";
    if (ascending && goesOn && (!heads || entry.start - previous.end <= 1)) listed.add(previous).add(entry);
  }
  return listed;
}
