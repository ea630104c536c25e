import { at } from "../core/base/collections.ts";
import {
  COLOUR_QUESTION,
  COUNT_QUESTION,
  FIRST_COLOUR_QUESTION,
  ORDER_QUESTION,
  PLAIN_COLOUR_NAMES,
  PLAIN_COLOURS,
  PREFLIGHT_OPENING,
} from "../core/evaluation/serving/preflight-questions.ts";
import type { Rgb } from "./probes/scene.ts";

/** What a request shows, in order: its texts, and the mean colour of each image. */
export type Shown = string | Rgb;

/** Answers a question of preflight from the pixels and the order of the parts. Undefined for any other question. */
export function answerPreflight(shown: Shown[]): string | undefined {
  const prompt = shown.filter((part) => typeof part === "string").join("\n");
  if (!prompt.includes(PREFLIGHT_OPENING)) return undefined;
  if (prompt.endsWith(COUNT_QUESTION)) return "OK";
  const isPicture = (part: Shown): boolean => typeof part !== "string";
  const asksOfFirst = prompt.endsWith(FIRST_COLOUR_QUESTION);
  const place = asksOfFirst ? shown.findIndex(isPicture) : shown.findLastIndex(isPicture);
  const [picture, next] = [shown[place], shown[place + 1]];
  if (typeof picture !== "object") return "There is no picture.";
  if (prompt.endsWith(ORDER_QUESTION) && typeof next === "string") return /\w+/.exec(next)?.[0];
  if (!asksOfFirst && !prompt.endsWith(COLOUR_QUESTION)) return undefined;
  const distances = PLAIN_COLOUR_NAMES.map((name) =>
    Math.hypot(...PLAIN_COLOURS[name].map((level, channel) => level - at(picture, channel))),
  );
  return at(PLAIN_COLOUR_NAMES, distances.indexOf(Math.min(...distances)));
}
