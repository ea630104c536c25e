// Penalised linear and logistic regression. Data comes as columns, one for each feature.
import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { at } from "../base/collections.ts";
import { sum } from "./summary.ts";
import { dot } from "./vectors.ts";

/** A normal prior with a standard deviation of 2.5 on each log odds ratio. It keeps them finite under separation. */
const LOGISTIC_PENALTY = 1 / 2.5 ** 2;
const MOST_STEPS = 100;
const SETTLED = 1e-7;

export function crossProducts(left: number[][], right: number[][]): number[][] {
  return left.map((a) => right.map((b) => dot(a, b)));
}

/** Solves (XᵀX + diag(penalties)) B = XᵀY, and gives each target's coefficients. */
export function solveRidge(gram: number[][], moments: number[][], penalties: number[]): number[][] {
  const penalised = gram.map((row, index) => row.with(index, at(row, index) + at(penalties, index)));
  // The decomposition refuses a matrix that rounding has made slightly asymmetric.
  const symmetric = penalised.map((row, i) => row.map((value, j) => (j < i ? at(at(penalised, j), i) : value)));
  return new CholeskyDecomposition(symmetric).solve(new Matrix(moments)).transpose().to2DArray();
}

export function combine(columns: number[][], coefficients: number[]): number[] {
  const totals = at(columns, 0).map(() => 0);
  for (const [index, column] of columns.entries()) {
    const coefficient = at(coefficients, index);
    for (let row = 0; row < totals.length; row++) (totals[row] as number) += coefficient * (column[row] as number);
  }
  return totals;
}

/** What is left of a centred column once other centred columns have explained what they can. They may be collinear. */
export function residualOf(column: number[], others: number[][]): number[] {
  if (others.length === 0) return column;
  const penalties = others.map(() => 1e-8 * column.length);
  const coefficients = at(solveRidge(crossProducts(others, others), crossProducts(others, [column]), penalties), 0);
  const fitted = combine(others, coefficients);
  return column.map((value, row) => value - at(fitted, row));
}

/** The log odds ratio of each column, by Newton's method. The outcomes are 0 and 1, and both occur. */
export function fitLogistic(features: number[][], outcomes: number[]): number[] {
  const columns = [outcomes.map(() => 1), ...features];
  const penalties = columns.map((_, index) => (index === 0 ? SETTLED : LOGISTIC_PENALTY));
  const lossOf = (coefficients: number[]): number =>
    sum(combine(columns, coefficients).map((odds, row) => softplus(odds) - odds * at(outcomes, row))) +
    sum(coefficients.map((coefficient, index) => (at(penalties, index) * coefficient ** 2) / 2));

  let coefficients = columns.map(() => 0);
  for (let step = 0; step < MOST_STEPS; step++) {
    const chances = combine(columns, coefficients).map((odds) => 1 / (1 + Math.exp(-odds)));
    const errors = outcomes.map((outcome, row) => outcome - at(chances, row));
    const weights = chances.map((chance) => chance * (1 - chance));
    const weighted = columns.map((column) => column.map((value, row) => value * (weights[row] as number)));
    const gradient = columns.map((column, k) => [dot(column, errors) - at(penalties, k) * at(coefficients, k)]);
    let move = at(solveRidge(crossProducts(weighted, columns), gradient, penalties), 0);
    const moved = (): number[] => coefficients.map((coefficient, index) => coefficient + at(move, index));
    const isSettled = (): boolean => move.every((change) => Math.abs(change) < SETTLED);
    // A full Newton step can overshoot where the classes separate.
    const loss = lossOf(coefficients);
    while (!isSettled() && lossOf(moved()) > loss) move = move.map((change) => change / 2);
    coefficients = moved();
    if (isSettled()) break;
  }
  return coefficients.slice(1);
}

function softplus(odds: number): number {
  return Math.max(odds, 0) + Math.log1p(Math.exp(-Math.abs(odds)));
}
