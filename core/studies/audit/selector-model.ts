// A ridge regression of each condition's score. The selector takes the condition with the highest prediction.

import { at, range } from "../../base/collections.ts";
import { pick } from "../../statistics/pooled.ts";
import { combine, crossProducts, solveRidge } from "../../statistics/regression.ts";
import { mean, sum } from "../../statistics/summary.ts";
import { dot } from "../../statistics/vectors.ts";

/** The items of one fold, with the sums from which any model can be trained on them. Column 0 is the intercept's. */
export interface Fold {
  items: number[];
  columns: number[][];
  gram: number[][];
  moments: number[][];
}

/** The last penalty leaves only the intercepts, which selects the best fixed condition. */
const PENALTIES = [1, 10, 100, 1000, 1e4, 1e12];
/** Predictions this close are a tie, which the cheaper condition wins. */
const TIE = 1e-6;

/** `scores` has a column for each condition. */
export function makeFolds(features: number[][], scores: number[][], members: number[][]): Fold[] {
  // An item's difficulty moves every condition equally, so it is subtracted.
  const difficulty = at(scores, 0).map((_, item) => mean(scores.map((column) => at(column, item))));
  const advantages = scores.map((column) => column.map((score, item) => score - at(difficulty, item)));
  return members.map((items) => {
    const columns = [items.map(() => 1), ...features.map((column) => pick(column, items))];
    const targets = advantages.map((column) => pick(column, items));
    return { items, columns, gram: crossProducts(columns, columns), moments: crossProducts(columns, targets) };
  });
}

/** The same folds with only these features. */
export function keeping(folds: Fold[], features: number[]): Fold[] {
  const kept = [0, ...features.map((feature) => feature + 1)];
  return folds.map(({ items, columns, gram, moments }) => ({
    items,
    columns: pick(columns, kept),
    gram: pick(gram, kept).map((row) => pick(row, kept)),
    moments: pick(moments, kept),
  }));
}

/** For each fold, the coefficients learnt without it. The penalty, too, is chosen without it. */
export function trainWithoutEach(folds: Fold[]): number[][][] {
  return folds.map((_, held) => {
    const others = folds.toSpliced(held, 1);
    const inner = others.map((fold, index) => ({ fold, train: trainerOn(others.toSpliced(index, 1)) }));
    const errors = PENALTIES.map((penalty) => sum(inner.map(({ fold, train }) => errorOn(fold, train(penalty)))));
    return trainerOn(others)(at(PENALTIES, errors.indexOf(Math.min(...errors))));
  });
}

/** The condition for each item, by the model of its fold. */
export function choose(folds: Fold[], models: number[][][]): number[] {
  const choices = folds.flatMap(({ items }) => items);
  for (const [index, { items, columns }] of folds.entries()) {
    const predictions = at(models, index).map((coefficients) => combine(columns, coefficients));
    for (const [place, item] of items.entries()) {
      const own = predictions.map((column) => at(column, place));
      const best = Math.max(...own);
      choices[item] = own.findIndex((prediction) => prediction > best - TIE);
    }
  }
  return choices;
}

function trainerOn(folds: Fold[]): (penalty: number) => number[][] {
  const [gram, moments] = [added(folds.map((fold) => fold.gram)), added(folds.map((fold) => fold.moments))];
  return (penalty) => solveRidge(gram, moments, range(gram.length).fill(penalty, 1));
}

function added(tables: number[][][]): number[][] {
  return at(tables, 0).map((_, row) =>
    combine(
      tables.map((table) => at(table, row)),
      tables.map(() => 1),
    ),
  );
}

/** The sum of squared errors, without a constant term that is the same for every model. */
function errorOn({ gram, moments }: Fold, model: number[][]): number {
  return sum(
    model.map((coefficients, target) =>
      dot(
        coefficients,
        gram.map((row, index) => dot(row, coefficients) - 2 * at(at(moments, index), target)),
      ),
    ),
  );
}
