import { ORDER_QUESTION, PREFLIGHT_OPENING } from "../../../core/evaluation/serving/preflight-questions.ts";
import type { PreflightCheck } from "../../../protos/types.ts";
import type { ServerReply } from "../servers/model-server.ts";
import { profileOf } from "../servers/profiles.ts";
import { acceptableFault, passed, skipped, unanswered, warning } from "./results.ts";
import { plainPicture, wordGiven } from "./sight-checks.ts";
import { ask, type Subject, Unanswered } from "./subject.ts";

const WORDS = ["apple", "river", "candle", "window"];
const BEFORE = `${PREFLIGHT_OPENING} apple river`;
const AFTER = `candle window\n${ORDER_QUESTION}`;
/** The two words with no placeholder between them. */
const JOINED = /river\s*candle/;
const HARMLESS = "These trials put no text before a frame";

/** Whether a picture stays between the words that it was sent between. */
export async function checkOrder(subject: Subject): Promise<PreflightCheck> {
  const { remedies, echoesPrompt } = profileOf(subject.server.profile);
  const { interleaved } = subject.largestTrial;
  let reply: ServerReply;
  try {
    const parts = [BEFORE, await plainPicture(subject, "yellow"), AFTER];
    reply = await ask(subject, parts, { echoPrompt: echoesPrompt });
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    if (interleaved) return unanswered("order", "a request with text before a picture", error, remedies.movedMedia);
    return skipped("order", `The server did not answer. ${HARMLESS}, so it does not matter.`);
  }

  const { promptText = "" } = reply;
  if (JOINED.test(promptText)) {
    const moves = "The server moves a message's images ahead of its text";
    return interleaved
      ? acceptableFault(subject, "order", "MEDIA_MOVED", `${moves}, which changes these trials.`, remedies.movedMedia)
      : warning("order", "MEDIA_MOVED", `${moves}. ${HARMLESS}; for any that do, ${remedies.movedMedia}.`);
  }
  if (/river.+candle/s.test(promptText)) return passed("order", "The server's prompt keeps text and images in order.");
  if (wordGiven(reply, WORDS) === "candle") return passed("order", "The model names the word that follows a picture.");
  if (!interleaved) return skipped("order", `The model's answer does not tell. ${HARMLESS}, so it does not matter.`);
  const found =
    "The model did not name the word that follows a picture. It is weak, or the server moves images ahead of text; " +
    `if so, ${remedies.movedMedia}.`;
  return warning("order", "ORDER_UNCONFIRMED", found);
}
