// Text that takes the place of a segment of video, at the same cost in tokens.
import { at, range } from "../../base/collections.ts";
import { seededRandom } from "../../statistics/random.ts";

/** No tokenizer is at hand. Bytes of UTF-8 track tokens across scripts far better than characters do. */
export const BYTES_PER_TOKEN = 4;

const BREAK = "\n\n";
/** A passage is cut at a space if one is this near. Some scripts have none. */
const LONGEST_WORD = 20;

/**
 * Makes segments of `tokens` tokens each. No two segments share a passage. A short passage is followed by the next, and
 * a long one is cut. Text that does not fill even one segment is repeated.
 */
export function cutPassages(passages: string[], tokens: number): string[] {
  const bytes = tokens * BYTES_PER_TOKEN;
  const segments: string[] = [];
  let [text, length] = ["", 0];
  for (const passage of passages) {
    text += passage + BREAK;
    length += Buffer.byteLength(passage) + BREAK.length;
    if (length < bytes) continue;
    segments.push(cut(text, bytes));
    [text, length] = ["", 0];
  }
  return segments.length > 0 ? segments : [cut(text.repeat(Math.ceil(bytes / length)), bytes)];
}

/** It ends in a line break, since many chat templates join a message's texts with nothing between them. */
function cut(text: string, bytes: number): string {
  // Streaming holds back a character that the cut has split.
  const head = new TextDecoder().decode(Buffer.from(text.slice(0, bytes)).subarray(0, bytes - 1), { stream: true });
  const space = head.lastIndexOf(" ");
  return `${space > 0 && head.length - space <= LONGEST_WORD ? head.slice(0, space) : head}\n`;
}

// These phrases name nothing visible: no object, person, colour, number, place or movement to ask about.
const PHRASES = [
  "In principle|As a rule|On reflection|In practice|For the most part|By convention|In theory|On the whole|Even so",
  "a careful|an informal|a general|a familiar|an abstract|a modest|a plausible|an implicit|a rigorous|a tentative",
  "definition|argument|assumption|method|principle|distinction|analogy|hypothesis|summary|convention|criterion",
  "depends on|clarifies|presupposes|qualifies|follows from|resembles|justifies|simplifies|anticipates|refines",
  "the purpose|the meaning|the scope|the validity|the origin|the merit|the logic|the history|the wording",
  "of a theory|of an inquiry|of a doctrine|of a proposal|of a tradition|of an explanation|of a policy|of a concept",
  "whenever doubt remains|unless custom decides otherwise|although opinions differ|so far as anyone knows|" +
    "provided that the terms are agreed|because the evidence is partial|if the premises are granted",
].map((choices) => choices.split("|"));

/** One segment of grammatical filler. Each seed and number has its own. */
export function generatePassage(seed: number, number: number, tokens: number): string {
  const random = seededRandom(seed, "generated passage", number);
  const sentence = (): string => `${PHRASES.map((choices) => at(choices, random.below(choices.length))).join(" ")}.`;
  let text = "";
  while (text.length < tokens * BYTES_PER_TOKEN) text += range(6).map(sentence).join(" ") + BREAK;
  return cut(text, tokens * BYTES_PER_TOKEN);
}
