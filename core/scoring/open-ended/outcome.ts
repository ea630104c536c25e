import type { Reply } from "../../../protos/types.ts";
import { plainText, withoutReasoning } from "../../evaluation/plain-text.ts";
import { REFUSAL, type ReplyOutcome } from "../answers/outcome.ts";
import { TEXT_METRICS, type TextMetric } from "./metrics.ts";

type Written = Pick<Reply, "text" | "finish">;

/** A longer reply contains more than a refusal. */
const LONGEST_REFUSAL = 200;
/** Allows an apology before the refusal. Later in a reply, such words more likely quote someone in the video. */
const OPENING = /^(?:(?:I'm|I am|I apologi[sz]e|so|very|sorry|but|unfortunately|抱歉|对不起)[\s,.!]*)*$/i;

/** The text that is to be scored or, where the reply holds none, its outcome. */
export function answerIn({ text, finish }: Written): string | ReplyOutcome {
  const answer = withoutReasoning(text).trim();
  if (finish === "refusal" || onlyRefuses(answer)) return { outcome: "refused", score: 0 };
  if (/[\p{L}\p{N}]/u.test(answer)) return answer;
  return { outcome: finish === "length" ? "truncated" : "unparsed", score: 0 };
}

/** A reply that the token limit cut short is scored on what it says so far. */
export function scoreOpenEnded(reply: Written, reference: string, metric: TextMetric): ReplyOutcome {
  const answer = answerIn(reply);
  return typeof answer === "string" ? { outcome: "scored", score: TEXT_METRICS[metric](answer, reference) } : answer;
}

function onlyRefuses(answer: string): boolean {
  if (answer.length > LONGEST_REFUSAL) return false;
  const text = plainText(answer);
  const start = text.search(REFUSAL);
  return start >= 0 && OPENING.test(text.slice(0, start)) && !/\b(?:but|however)\b/i.test(text.slice(start));
}
