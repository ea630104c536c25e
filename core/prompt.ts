import type { Message, Part, Protocol } from "../protos/types.ts";
import { at } from "./collections.ts";
import { type Item, optionLetter } from "./item.ts";

/** Each paper lists the options in its own way. */
const STYLES: Record<Protocol, { option(letter: string, text: string): string; letters(all: string[]): string }> = {
  position: {
    option: (letter, text) => `(${letter}) ${text}`,
    letters: (all) => `${all.slice(0, -1).join(", ")}${all.length > 2 ? "," : ""} or ${all.at(-1) ?? ""}`,
  },
  budget: { option: (letter, text) => `${letter}. ${text}`, letters: (all) => all.join(", ") },
};

/** Fills {question}, {options} and {letters} in one pass, so that an item's own text is never taken for a field. */
export function fillPrompt(
  template: string,
  { question, options }: Pick<Item, "question" | "options">,
  protocol: Protocol = "position",
): string {
  const style = STYLES[protocol];
  const fields: Record<string, string> = {
    "{question}": question,
    "{options}": options.map((text, index) => style.option(optionLetter(index), text)).join("\n"),
    "{letters}": style.letters(options.map((_, index) => optionLetter(index))),
  };
  return template.replace(/\{\w+\}/g, (field) => fields[field] ?? field);
}

/**
 * Returns the function that asks an item after whatever a condition shows. That comes first in the first user message,
 * so that questions share it as a prefix. The messages share their parts, so treat them as read-only.
 */
export function asking(
  item: Item,
  { protocol, prompt, systemPrompt }: { protocol: Protocol; prompt: string; systemPrompt: string },
): (shown: Part[]) => Message[] {
  const system: Message[] = systemPrompt === "" ? [] : [{ role: "system", parts: [{ text: systemPrompt }] }];
  const turns: Message[] = [
    ...(item.history ?? []).flatMap(({ question, answer }): Message[] => [
      { role: "user", parts: [{ text: question }] },
      { role: "assistant", parts: [{ text: answer }] },
    ]),
    { role: "user", parts: [{ text: fillPrompt(prompt, item, protocol) }] },
  ];
  return (shown) => [...system, { role: "user", parts: [...shown, ...at(turns, 0).parts] }, ...turns.slice(1)];
}
