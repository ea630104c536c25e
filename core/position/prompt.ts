import { type Item, optionLetter } from "../item.ts";

/** Fills {question}, {options} and {letters} in one pass, so that an item's own text is never taken for a field. */
export function fillPrompt(template: string, { question, options }: Pick<Item, "question" | "options">): string {
  const fields: Record<string, string> = {
    "{question}": question,
    "{options}": options.map((text, index) => `(${optionLetter(index)}) ${text}`).join("\n"),
    "{letters}": listLetters(options.length),
  };
  return template.replace(/\{\w+\}/g, (field) => fields[field] ?? field);
}

/** "A or B", or "A, B, C, or D". */
function listLetters(count: number): string {
  const others = Array.from({ length: count - 1 }, (_, index) => optionLetter(index)).join(", ");
  return `${others}${count > 2 ? "," : ""} or ${optionLetter(count - 1)}`;
}
