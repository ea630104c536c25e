// How lmms-eval 0.7 asks and averages each benchmark.
import type { Recipe } from "../../protos/types.ts";

export interface RecipeDefinition {
  title: string;
  prompt: string;
  maxTokens: number;
  option(letter: string, text: string): string;
  averaging: "pooled" | "tasks" | "groups";
  /** `task`, or a stratum. */
  breakdown: string;
  subtitles?: "in the prompt" | "between the frames";
}

const dotted = (letter: string, text: string): string => `${letter}. ${text}`;
const bracketed = (letter: string, text: string): string => `(${letter}) ${text}`;

const SELECT = "Select the best answer to the following multiple-choice question based on the video";
const VIDEO_MME_QUESTION = `${SELECT} and the subtitles. Respond with only the letter (A, B, C, or D) of the correct option.\n{question}\n{options}\n`;
const ASK_FOR_LETTER = "Answer with the option's letter from the given choices directly.";

const videoMme = { maxTokens: 16, option: dotted, averaging: "pooled", breakdown: "duration" } as const;
const longVideoBench = {
  prompt: `{question}\n{options}\n${ASK_FOR_LETTER}\n`,
  maxTokens: 32,
  option: dotted,
  averaging: "pooled",
  breakdown: "duration_group",
} as const;
const overTasks = { maxTokens: 16, option: bracketed, averaging: "tasks", breakdown: "task" } as const;

export const RECIPES: Record<Recipe, RecipeDefinition> = {
  "video-mme": { ...videoMme, title: "Video-MME", prompt: `${VIDEO_MME_QUESTION}\n${ASK_FOR_LETTER}` },
  "video-mme-subtitles": {
    ...videoMme,
    title: "Video-MME with subtitles",
    prompt: `This video's subtitles are listed below: \n{subtitles}\n${VIDEO_MME_QUESTION}The best answer is:`,
    subtitles: "in the prompt",
  },
  "video-mme-v2": {
    title: "Video-MME-v2",
    prompt: `Question: {question}\n{options}\n${SELECT}. Respond with only the letter (A, B, C, D, E, F, G, or H) of the correct option.`,
    maxTokens: 64,
    option: dotted,
    averaging: "groups",
    breakdown: "level",
  },
  mvbench: {
    ...overTasks,
    title: "MVBench",
    prompt: "Question:{question}\nOption:\n{options}\nOnly give the best option.\n",
  },
  mlvu: { ...overTasks, title: "MLVU", prompt: "{question}\n{options}\n\nOnly give the best option.\nBest option: (" },
  longvideobench: { ...longVideoBench, title: "LongVideoBench" },
  "longvideobench-subtitles": {
    ...longVideoBench,
    title: "LongVideoBench with subtitles",
    subtitles: "between the frames",
  },
};

export const RECIPE_NAMES = Object.keys(RECIPES) as [Recipe, ...Recipe[]];

const NAMES: [RegExp, Recipe][] = [
  [/^video[-_]?mme[-_]v2/i, "video-mme-v2"],
  [/^video[-_]?mme.*subtitle/i, "video-mme-subtitles"],
  [/^video[-_]?mme/i, "video-mme"],
  [/^mvbench/i, "mvbench"],
  [/^mlvu/i, "mlvu"],
  [/^longvideobench.*_i$/i, "longvideobench-subtitles"],
  [/^longvideobench/i, "longvideobench"],
];

/** From another tool's name for a benchmark, such as `mlvu_dev`. */
export function recipeNamed(name = ""): Recipe | undefined {
  return NAMES.find(([pattern]) => pattern.test(name))?.[1];
}
