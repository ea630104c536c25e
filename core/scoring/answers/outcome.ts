import type { Outcome, Reply } from "../../../protos/types.ts";
import type { Item } from "../../evaluation/item.ts";
import { plainText, withoutReasoning } from "../../evaluation/plain-text.ts";
import { readReply } from "./choice.ts";

export interface ReplyOutcome {
  outcome: Exclude<Outcome, "failed">;
  score: number;
  choice?: string;
}

/** Declining to answer. Being unable to tell the answer is not a refusal. */
export const REFUSAL = new RegExp(
  [
    String.raw`\bI(?: can't| cannot| can not| won't| will not|(?:'m| am) (?:unable|not able|not allowed) to) ` +
      String.raw`(?:help\b(?! but)|assist|comply|fulfil|engage|discuss|do that|identify (?:real )?(?:people|individuals)|` +
      "(?:provide|give) (?:help|assistance|that|this))",
    String.raw`\bI (?:must |have to )?(?:refuse|decline)\b`,
    String.raw`\b(?:against|violates?) (?:my|our|the) (?:\w+ )?(?:guidelines|polic(?:y|ies))`,
    "我(?:不能|无法)(?:帮|协助)",
  ].join("|"),
  "i",
);

/** Scores a reply that was received. A missing reply is `failed`, which only the caller can know. */
export function readOutcome(
  reply: Pick<Reply, "text" | "finish">,
  item: Pick<Item, "options" | "truth">,
): ReplyOutcome {
  if (reply.finish === "refusal") return { outcome: "refused", score: 0 };
  const reading = readReply(reply.text, item.options);
  if (!reading?.explicit) {
    // An option that comes up in a refusal, or halfway through an argument, was not chosen.
    if (REFUSAL.test(plainText(withoutReasoning(reply.text)))) return { outcome: "refused", score: 0 };
    if (reply.finish === "length") return { outcome: "truncated", score: 0 };
  }
  if (!reading) return { outcome: "unparsed", score: 0 };
  const { choice } = reading;
  return choice === item.truth ? { outcome: "correct", score: 1, choice } : { outcome: "wrong", score: 0, choice };
}
