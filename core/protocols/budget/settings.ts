import * as z from "zod";
import { MAX_BUDGETS } from "../../base/limits.ts";
import type { PromptStyle } from "../../evaluation/prompt.ts";
import type { SettingsWith } from "../common/settings.ts";
import { budgetConditionName, parseBudget, TEXT } from "./conditions.ts";

/** The prompt of Stable Curves, Unstable Items (arXiv 2608.07014), laid out as its released code does. */
const CHOICE_PROMPT = [
  "Select the best answer to the following multiple-choice question based on the video.",
  "Respond with only the letter ({letters}) of the correct option.",
  "",
  "{question}",
  "{options}",
].join("\n");

export const BUDGET_DEFAULTS = {
  multipleChoice: { prompt: CHOICE_PROMPT, maxTokens: 128 },
  openEnded: { prompt: "{question}", maxTokens: 256 },
};

const condition = z.string().transform((text, context) => {
  const name = budgetConditionName(text);
  const { shift, tag } = parseBudget(name ?? TEXT) ?? {};
  if (name && !shift && !tag) return name;
  context.addIssue(`${JSON.stringify(text)} is not a budget. Write text, 16f, 64f@302k, 64f/dense-start or 2fps@235k.`);
  return z.NEVER;
});

export const BUDGET_FIELDS = {
  budgets: z
    .array(condition)
    .min(1)
    .max(MAX_BUDGETS)
    .refine((names) => new Set(names).size === names.length, "names one budget twice")
    .default(() => [TEXT, "16f", "32f", "64f"]),
  source: z.enum(["raw", "cache"]).default("raw"),
  repeatControl: condition.optional(),
  frameCeiling: z.int32().min(1).optional(),
};

export type BudgetSettings = SettingsWith<"budget", typeof BUDGET_FIELDS>;

export const BUDGET_STYLE: PromptStyle = {
  option: (letter, text) => `${letter}. ${text}`,
  letters: (all) => all.join(", "),
};
