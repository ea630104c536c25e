import type { Cue, Message, Part, Problem, Recipe, Settings } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import { refuseProblems } from "../base/errors.ts";
import { type Item, optionLetter } from "./item.ts";
import { RECIPES } from "./recipes.ts";

/** Each paper lists the options in its own way. */
export interface PromptStyle {
  option(letter: string, text: string): string;
  letters(all: string[]): string;
}

/** Fills {question}, {options} and {letters} in one pass, so that an item's text is never read as a placeholder. */
export function fillPrompt(
  template: string,
  { question, options, subtitles = [] }: Pick<Item, "question" | "options" | "subtitles">,
  style: PromptStyle,
  recipe?: Recipe,
): string {
  const { option, subtitles: place } = { ...style, ...(recipe && RECIPES[recipe]) };
  const fields: Record<string, string> = {
    "{question}": question,
    "{options}": options.map((text, index) => option(optionLetter(index), text)).join("\n"),
    "{letters}": style.letters(options.map((_, index) => optionLetter(index))),
    ...(place && { "{subtitles}": linesOf(subtitles) || "No subtitles available" }),
  };
  return template.replace(/\{(\{\w+\})\}|\{\w+\}/g, (field, escaped?: string) => escaped ?? fields[field] ?? field);
}

function linesOf(cues: Cue[]): string {
  return cues.map(({ text }) => text).join("\n");
}

/** Anything that reads as a placeholder: not `{{escaped}}`, JSON, or the argument of a LaTeX command such as \boxed{A}. */
const PLACEHOLDER = /\{\{\w+\}\}|\\[a-z]+\{[^{}]*\}|(\{ *[\p{L}\p{N}_][\p{L}\p{N}_.[\]!-]* *\})/giu;
const FILLED = ["{question}", "{options}", "{letters}"];

/** For a new evaluation only: a stored one keeps the prompts that it was run with. */
export function refuseUnknownPlaceholders(settings: Settings): void {
  const takesSubtitles = settings.recipe && RECIPES[settings.recipe].subtitles;
  const problems = (["prompt", "systemPrompt", "captionPrompt"] as const).flatMap((field): Problem[] => {
    const found = new Set([...(settings[field] ?? "").matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []));
    if (field !== "prompt") {
      const misplaced = FILLED.filter((name) => found.has(name));
      return misplaced.map((name) => ({ field, message: `is sent as it is, so ${name} belongs in the prompt` }));
    }
    const unknown = [...found].filter((name) => !FILLED.includes(name) && !(name === "{subtitles}" && takesSubtitles));
    const remedy = `The placeholders are ${FILLED.join(", ")}. To send a word in braces, double them: {{word}}`;
    return [
      ...unknown.map((name) => ({ field, message: `holds ${name}, which framegauge cannot fill. ${remedy}` })),
      ...FILLED.filter((name) => settings.prompt?.includes(`{${name}}`) && !found.has(name)).map((name) => ({
        field,
        message: `holds {${name}}, which is sent as text. To have it filled, write ${name}`,
      })),
    ];
  });
  refuseProblems("SETTINGS_INVALID", "the settings", problems);
}

/**
 * Returns a function that builds an item's messages. What the condition shows comes first in the first user message, so
 * that questions share it as a prefix. The messages share their parts, so treat them as read-only.
 */
export function asking(
  item: Item,
  { prompt, systemPrompt, recipe }: { prompt: string; systemPrompt: string; recipe?: Recipe },
  style: PromptStyle,
): (shown: Part[]) => Message[] {
  const system: Message[] = systemPrompt === "" ? [] : [{ role: "system", parts: [{ text: systemPrompt }] }];
  const turns: Message[] = [
    ...(item.history ?? []).flatMap(({ question, answer }): Message[] => [
      { role: "user", parts: [{ text: question }] },
      { role: "assistant", parts: [{ text: answer }] },
    ]),
    { role: "user", parts: [{ text: fillPrompt(prompt, item, style, recipe) }] },
  ];
  const cues = (recipe && RECIPES[recipe].subtitles === "between the frames" && item.subtitles) || [];
  return (shown) => [
    ...system,
    { role: "user", parts: [...withCues(shown, cues), ...at(turns, 0).parts] },
    ...turns.slice(1),
  ];
}

/** Without frames, the subtitles stay, so that a condition takes away only what is seen. */
function withCues(shown: Part[], cues: Cue[]): Part[] {
  if (cues.length === 0) return shown;
  if (!shown.some(({ probe }) => probe)) return [...shown, { text: linesOf(cues) }];
  return shown.map((part) => (part.probe ? { ...part, subtitles: { cues } } : part));
}
