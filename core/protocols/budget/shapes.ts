// What preflight must know of a grid, whose trials differ in both the number and the size of their frames.

import type { BudgetShape, GridShape, TrialShape } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { pixelsIn } from "../../evaluation/plan.ts";
import { parseBudget } from "./conditions.ts";

/** Each size costs preflight two small requests. */
const SIZES_MEASURED = 8;

/** Some models spend tokens by the pixel, and some by the frame, so each budget gives its largest trial by both. */
export function gridShapeOf(trials: BudgetShape[]): GridShape {
  const visual = trials.filter(({ frames }) => frames > 0);
  const budgets = [...groupBy(visual, ({ condition }) => condition).values()].flatMap((alike) => {
    const heaviest = alike.reduce((a, b) => ((pixelsIn(b) - pixelsIn(a) || b.frames - a.frames) > 0 ? b : a));
    const longest = alike.reduce((a, b) => (b.frames > a.frames ? b : a), heaviest);
    return [...new Set([heaviest, longest])];
  });
  const commonSizes = [...groupBy(visual, ({ frameWidth, frameHeight }) => `${frameWidth} ${frameHeight}`).values()]
    .sort((a, b) => b.length - a.length)
    .slice(0, SIZES_MEASURED)
    .map((alike) => ({ width: at(alike, 0).frameWidth, height: at(alike, 0).frameHeight }));
  return { budgets: budgets.filter(({ condition }) => !parseBudget(condition)?.shift), commonSizes };
}

/** The trial as it is under each budget of its grid, or as it is where there is no grid. */
export function underEachBudget(largest: TrialShape): (TrialShape & { condition?: string })[] {
  return largest.grid?.budgets.length ? largest.grid.budgets.map((budget) => ({ ...largest, ...budget })) : [largest];
}

/**
 * Names the budgets that a server cannot take, and a ceiling that leaves them out. `mostFrames` is what the server was
 * found to take of their frames, where that is known.
 */
export function ceilingAdvice(all: BudgetShape[], unfit: string[], mostFrames?: number): string {
  const framesOf = (shapes: BudgetShape[]): number[] =>
    shapes.map(({ condition, frames }) => parseBudget(condition)?.frames ?? frames);
  const longest = [...groupBy(all, ({ condition }) => condition).values()].map((alike) => at(alike, alike.length - 1));
  const refused = longest.filter(({ condition }) => unfit.includes(condition));
  const below = Math.min(...framesOf(refused));
  const kept = framesOf(longest).filter((frames) => frames < below);
  const names = `The budgets that do not fit: ${refused.map(({ condition }) => condition).join(", ")}.`;
  if (kept.length === 0) return `${names} Ask for fewer frames or pixels in --budgets.`;
  const ceiling = Math.max(...kept, mostFrames !== undefined && mostFrames < below ? mostFrames : 0);
  return `${names} Take them out of --budgets, or pass --frame-ceiling ${ceiling}.`;
}
