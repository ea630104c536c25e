// Checks that the model receives the pictures. A weak model also answers wrongly, so a wrong answer proves nothing.

import { at } from "../../../core/base/collections.ts";
import { withoutReasoning } from "../../../core/evaluation/plain-text.ts";
import {
  COLOUR_QUESTION,
  PLAIN_COLOUR_NAMES,
  type PlainColour,
  PREFLIGHT_OPENING,
} from "../../../core/evaluation/serving/preflight-questions.ts";
import type { PreflightCheck, Reply } from "../../../protos/types.ts";
import { isReasoningOnly, type LoadedPart } from "../servers/model-server.ts";
import { profileOf } from "../servers/profiles.ts";
import { acceptableFault, fault, passed, skipped, toFix, warning } from "./results.ts";
import { ask, layoutOf, makeClip, type Subject } from "./subject.ts";
import type { TokenMeter } from "./token-meter.ts";

const STALE_REMEDY =
  "turn off any response cache in front of the server, or the server's own cache of prompts and media " +
  "(vLLM: --no-enable-prefix-caching --mm-processor-cache-gb 0; SGLang: --disable-radix-cache; " +
  "llama-server: --no-cache-prompt)";

/** The replies to one question about a red picture, the same again, and then a blue one. */
export interface ColourReplies {
  red: Reply;
  redAgain: Reply;
  blue: Reply;
}

export async function askColours(subject: Subject): Promise<ColourReplies> {
  const red = await askColour(subject, "red", 0);
  return { red, redAgain: await askColour(subject, "red", 0), blue: await askColour(subject, "blue", 0) };
}

/** The same pixels each time, so that the same server gets the same warnings. */
export function plainPicture(subject: Subject, colour: PlainColour): Promise<LoadedPart> {
  const { frames, isVideo } = layoutOf(subject);
  return makeClip(subject, { frames: isVideo ? Math.min(4, frames) : 1, colour, seed: colour });
}

/** Which of these words a reply gives, outside its reasoning. */
export function wordGiven<Word extends string>({ text }: Reply, words: Word[]): Word | undefined {
  const said = withoutReasoning(text)
    .toLowerCase()
    .split(/[^a-z]+/);
  const given = words.filter((word) => said.includes(word));
  return given.length === 1 ? given[0] : undefined;
}

/** What the server's token counts show about pictures. */
export async function readCounts(meter: TokenMeter, { red }: ColourReplies): Promise<"grow" | "ignore" | "none"> {
  const [text, few, more] = [await meter.count(0), await meter.count(meter.few), await meter.count(meter.more)];
  if (text === 0 || few === 0 || more === 0) return "none";
  // A part that is dropped may still leave a line break behind.
  if (more - text > meter.more || more - few > meter.more - meter.few) return "grow";
  return red.promptTokens === text && more === text ? "none" : "ignore";
}

export function checkImages(subject: Subject, { red, blue }: ColourReplies, costNothing: boolean): PreflightCheck {
  if (colourGiven(red) === "red" && colourGiven(blue) === "blue") {
    return passed("images", "The model names the colours of plain pictures.");
  }
  if (costNothing) {
    const found = "The server drops images: they add no prompt tokens, and the model does not name their colours.";
    return fault("images", "IMAGES_IGNORED", `${found} ${toFix(profileOf(subject.server.profile).remedies.noImages)}`);
  }
  if ([red, blue].some((reply) => reply.finish === "length" && withoutReasoning(reply.text).trim() === "")) {
    const found =
      "The model spent all its tokens before it named a plain picture's colour, and may do so in trials. " +
      "Raise --max-tokens, or turn its thinking off.";
    return warning("images", "NO_ROOM_TO_ANSWER", found);
  }
  const found = "The model did not name the colours of plain pictures. It is weak, or does not get the pictures sent.";
  return warning("images", "PICTURES_MISREAD", found);
}

export async function checkFreshness(
  subject: Subject,
  meter: TokenMeter,
  replies: ColourReplies,
): Promise<PreflightCheck> {
  const stale = (sign: string): PreflightCheck =>
    fault("freshness", "STALE_MEDIA", `The server answers from earlier pictures: ${sign}. ${toFix(STALE_REMEDY)}`);
  const { red, blue } = replies;
  if (colourGiven(blue) === "red" && (await keepsNamingEarlierColour(subject))) {
    return stale("time after time, the model names the colour of the picture before");
  }
  if (red.text === blue.text && (await cachesUnseenPictures(meter))) {
    return stale("it finds new pictures in its cache, and the model's reply does not change with them");
  }
  return colourGiven(blue) === "blue" && colourGiven(red) !== "blue"
    ? passed("freshness", "The same question about another picture gets that picture's answer.")
    : skipped("freshness", "The model's answers do not tell.");
}

/** Undefined unless every reply came as reasoning alone. */
export function checkReasoning(subject: Subject, replies: Reply[]): PreflightCheck | undefined {
  if (!replies.every(isReasoningOnly)) return undefined;
  const found =
    "The server's reasoning parser takes the whole reply for reasoning and leaves the content empty, " +
    "so no trial would have an answer.";
  return acceptableFault(
    subject,
    "model",
    "ANSWER_IN_REASONING",
    found,
    profileOf(subject.server.profile).remedies.reasoningOnly,
  );
}

export function checkRepeat({ red, redAgain }: ColourReplies): PreflightCheck {
  if (red.text === redAgain.text) return passed("repeat", "A repeated request gets the same reply.");
  const found = "A repeated request got another reply, so some of the differences between conditions are noise.";
  return warning("repeat", "REPLIES_VARY", found);
}

/**
 * Each round has its own wording and shows two colours. Guessing names the earlier colour in every round only once in
 * 3,125 times.
 */
async function keepsNamingEarlierColour(subject: Subject): Promise<boolean> {
  for (let round = 1; round < PLAIN_COLOUR_NAMES.length; round++) {
    const earlier = at(PLAIN_COLOUR_NAMES, round);
    await askColour(subject, earlier, round);
    if (colourGiven(await askColour(subject, "red", round)) !== earlier) return false;
  }
  return true;
}

async function cachesUnseenPictures(meter: TokenMeter): Promise<boolean> {
  const text = await meter.count(0);
  for (const frames of [meter.few, meter.more].filter((length) => length > 0)) {
    const { cachedTokens = 0 } = await meter.reply(frames);
    if (text === 0 || cachedTokens <= (text + (await meter.count(frames))) / 2) return false;
  }
  return true;
}

async function askColour(subject: Subject, colour: PlainColour, round: number): Promise<Reply> {
  const number = round > 0 ? ` Question ${round}:` : "";
  return ask(subject, [await plainPicture(subject, colour), `${PREFLIGHT_OPENING}${number} ${COLOUR_QUESTION}`]);
}

function colourGiven(reply: Reply): PlainColour | undefined {
  return wordGiven(reply, PLAIN_COLOUR_NAMES);
}
