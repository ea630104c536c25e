import { budgetIndices } from "../core/evaluation/budget-sampling.ts";
import { optionLetter } from "../core/evaluation/item.ts";
import { budgetOf } from "../core/protocols/budget/conditions.ts";
import { sizeWithin } from "../core/protocols/budget/frames.ts";
import type { ItemScores } from "../core/statistics/scores.ts";
import { chooseUnder, type View } from "./budget-plant.ts";
import { type ClipFormat, SMALL_CLIPS, videoOf } from "./probes/draw.ts";
import { momentOf } from "./probes/layout.ts";
import { findQuestion, type Question } from "./probes/questions.ts";
import type { Probe } from "./probes/suite.ts";

/**
 * What the calibration model must score on each question under each condition, from the `raw` source. It is worked out
 * without drawing, decoding or asking, so a report can be held against it.
 */
export function plantedGrid(probes: Probe[], conditions: string[], format: ClipFormat = SMALL_CLIPS): ItemScores[] {
  const budgets = conditions.map(budgetOf);
  const repeats = 1 + budgets.filter((budget) => budget?.shift).length;
  const shape = videoOf(format);
  return probes.flatMap(({ video, rows }) => {
    const views = budgets.map((budget): View => {
      if (!budget) return { moments: [], pixels: 0 };
      const { fps = 0, frames: most = Math.max(1, Math.round((fps * format.frames) / shape.fps)), policy } = budget;
      const shift = budget.shift ? { by: budget.shift, of: repeats } : undefined;
      const indices = budgetIndices(format.frames, { most, policy, source: "raw", shift }, video);
      const { width, height } = sizeWithin(shape, budget.pixels);
      return { moments: indices.map((index) => momentOf(index, format.frames)), pixels: width * height };
    });
    return rows.map(({ id, task, question, options = [], answer }) => {
      const right = options.findIndex((_, index) => optionLetter(index) === answer);
      const asked = findQuestion(question) as Question;
      const scores = views.map((view) => Number(chooseUnder(view, asked, options.length, right).index === right));
      return { item: id, clip: video, task, scores };
    });
  });
}
