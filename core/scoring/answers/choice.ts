import { plainText, withoutReasoning } from "../../evaluation/plain-text.ts";
import { firstSentence, followedBy, precededBy } from "./context.ts";
import { findMentions } from "./mentions.ts";
import { readStatements, reconsiders, type Statement } from "./statements.ts";

export interface Reading {
  choice: string;
  /** The reply declares the choice or opens with it, so it counts even if the rest was cut off. */
  explicit: boolean;
  /** The words that name the option, and what the reply does with them. */
  words: string;
  stance: Statement["stance"];
}

/** A model that does not stop goes on to invent another question, and answers that. */
const NEXT_TURN = /\n(?:question|user|human) ?\d{0,3}:/i;
/** In JSON this field is the answer, whatever an explanation beside it says. */
const ANSWER_FIELD = /"(?:final ?)?answer" ?: ?"[^"\n]{1,500}"/gi;
const ABSTAINS = new RegExp(
  [
    "(?:cannot|can't|can not|unable to|impossible to|not possible to|hard to) (?:be )?" +
      "(?:determine|tell|say|see|answer|identify|help|assist|provide)",
    "not (?:sure|clear|enough)|unclear|don't know|do not know|none of the|无法",
  ].join("|"),
  "i",
);

const CONTRAST = String.raw`\b(?:would|than|unlike|whereas|as opposed to|compared (?:to|with)|other (?:options|choices))\b`;
const followsContrast = precededBy(String.raw`${CONTRAST}[^.!?\n]{0,100}`);
const precedesContrast = followedBy(String.raw`[^.!?\n]{0,60}\bwould\b`);
const givesGrounds = followedBy(
  String.raw`\s(?:this|that|(?:we|you|I) can tell) (?:(?:is|can be) (?:evident|clear|apparent|because|indicated|shown|seen|observ|inferr|deduc|determin)|conclusion|because|from)`,
);

/** The letter of the option that a careful reader would take as a reply's final choice. Nothing is guessed. */
export function readChoice(text: string, options: string[]): string | undefined {
  return readReply(text, options)?.choice;
}

export function readReply(reply: string, options: string[]): Reading | undefined {
  const text = plainText(withoutReasoning(reply));
  const fields = text.match(ANSWER_FIELD);
  if (fields) return readText(fields.join("\n"), options);
  const nextTurn = text.search(NEXT_TURN);
  const first = nextTurn < 0 ? undefined : readText(text.slice(0, nextTurn), options);
  return first?.explicit ? first : readText(text, options);
}

function readText(text: string, options: string[]): Reading | undefined {
  const statements = withoutContrasts(text, standing(readStatements(text, findMentions(text, options))));
  const top = statements.reduce((most, statement) => Math.max(most, weightOf(statement)), 0);
  const strongest = statements.filter((statement) => weightOf(statement) === top);
  const last = strongest.at(-1);
  if (last?.choice === undefined) return undefined;

  const overrulesEarlier = last.stance === "declared" || last.stance === "concluded";
  if (!overrulesEarlier && strongest.some(({ choice }) => choice !== last.choice)) return undefined;
  if (last.stance === "mentioned" && abstains(text, statements)) return undefined;
  if (wavers(text, last, statements)) return undefined;

  const opens = strongest.some(({ start, stance }) => start === 0 && stance === "standalone");
  const words = text.slice(last.start, last.end);
  return { choice: last.choice, explicit: opens || top === DECLARED, words, stance: last.stance };
}

const DECLARED = 3;

/** A letter outweighs an option's text, since explanations name other options all the time. */
function weightOf({ stance, form }: Statement): number {
  if (stance === "mentioned") return form === "text" ? 0 : 1;
  if (stance === "declared" || stance === "endorsed") return DECLARED;
  return form === "text" ? 1 : 2;
}

/** The statements that no later one takes back. */
function standing(statements: Statement[]): Statement[] {
  const rejectedAt = new Map<string, number>();
  for (const { stance, choice, start } of statements)
    if (stance === "rejected" && choice) rejectedAt.set(choice, start);
  return statements.filter(
    ({ stance, choice, start }) =>
      stance !== "rejected" && start > ((choice ? rejectedAt.get(choice) : undefined) ?? -1),
  );
}

/** A reply that opens by stating one option goes on to name others as grounds, or for contrast. */
function withoutContrasts(text: string, statements: Statement[]): Statement[] {
  const opening = firstSentence(text);
  const stated = new Set(statements.filter(({ start }) => start < opening.length).map(({ choice }) => choice));
  if (stated.size !== 1 || /\?$|\b(?:would|might|could|at first)\b/i.test(opening) || reconsiders(text))
    return statements;
  const argues = givesGrounds(text, opening.length);
  return statements.filter(({ start, end, form, stance }) => {
    if (start < opening.length || form !== "text" || stance !== "mentioned") return true;
    return !(argues || followsContrast(text, start) || precedesContrast(text, end));
  });
}

/** Looks between the statements only, since "Cannot be determined" may itself be an option. */
function abstains(text: string, statements: Statement[]): boolean {
  const starts = [0, ...statements.map(({ end }) => end)];
  return starts.some((start, index) => ABSTAINS.test(text.slice(start, statements[index]?.start)));
}

/** Whether the reply reconsiders its choice, and ends on another option without clearly choosing it. */
function wavers(text: string, chosen: Statement, statements: Statement[]): boolean {
  const final = statements.at(-1);
  return final !== undefined && final.choice !== chosen.choice && reconsiders(text.slice(chosen.end, final.start));
}
