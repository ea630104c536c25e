import type { Trial } from "../../../protos/types.ts";
import { type Reading, readReply } from "./choice.ts";

const QUOTED_CHARACTERS = 80;
const GROUNDS: Partial<Record<Reading["stance"], (words: string) => string>> = {
  declared: (words) => `declares ${words} as its answer`,
  endorsed: (words) => `says that ${words} is right`,
  concluded: (words) => `concludes with ${words}`,
  standalone: (words) => `gives ${words} on its own`,
};

/** A sentence that explains how a reply got its outcome. A trial without a reply has none. */
export function explainOutcome(trial: Pick<Trial, "outcome" | "reply" | "options" | "choice">): string | undefined {
  const { outcome, reply, options, choice } = trial;
  if (!reply || outcome === "failed") return undefined;
  if (outcome === "refused") {
    return reply.finish === "refusal" ? "The server marked the reply as a refusal." : "The reply declines to answer.";
  }
  if (outcome === "truncated") return "The token limit cut the reply before it settled on an answer.";
  if (options.length === 0) {
    return outcome === "unparsed" ? "The reply is empty." : "The reply was scored against the reference answer.";
  }
  if (choice === undefined) return "The reply settles on no single option, and none is guessed.";
  const reading = readReply(reply.text, options);
  // The stored outcome may come from an earlier version of the answer parser.
  if (reading?.choice !== choice) return `Read as ${choice}.`;
  const words = `“${[...reading.words.trim()].slice(0, QUOTED_CHARACTERS).join("")}”`;
  const ground = GROUNDS[reading.stance]?.(words) ?? `mentions ${words}, and no other option as strongly`;
  return `Read as ${choice}: the reply ${ground}.`;
}
