import { expect, test } from "vitest";
import { range } from "../../../../../../core/base/collections.ts";
import { EXAMPLE, EXAMPLE_CURVE, simulate } from "../../../../../../core/protocols/position/evidence/simulation.ts";
import { taskWeights, totalsOf } from "../../../../../../core/statistics/scores.ts";
import { mean } from "../../../../../../core/statistics/summary.ts";
import { PAPER_TOTALS, reportOf, trialsWith } from "../../../../../support/data/paper-figures.ts";

const LARGE = { ...EXAMPLE, items: 20_000 };
const disagreement = (items, a, b) => 100 * mean(items.map(({ scores }) => Math.abs(scores[a] - scores[b])));

test("the example curve is that of the authors' counts", () => {
  const { relativeScores } = reportOf(trialsWith(PAPER_TOTALS)).position;
  expect(relativeScores.map((score) => Number(score.toFixed(2)))).toEqual(EXAMPLE_CURVE);
});

test("a large run has the scenario's accuracy, curve and clips", () => {
  const items = simulate({ ...LARGE, curve: EXAMPLE_CURVE }, 1);
  const [alone, ...accuracies] = totalsOf(items, taskWeights(items));
  expect(Math.abs(100 * alone - 64.85)).toBeLessThan(1);
  for (const [index, rs] of EXAMPLE_CURVE.entries()) {
    expect(Math.abs((100 * accuracies[index]) / alone - rs)).toBeLessThan(1.2);
  }
  expect(items.length / new Set(items.map(({ clip }) => clip)).size).toBeCloseTo(2.7, 2);
});

test("positions disagree as often as asked, and neighbours less when they share luck", () => {
  const items = simulate({ ...LARGE, disagreement: 20, neighbourLuck: 0.5 }, 1);
  expect(Math.abs(disagreement(items, 1, 10) - 20)).toBeLessThan(1);
  expect(disagreement(items, 1, 2)).toBeLessThan(15);
});

test("two runs with one seed share their items and differ by luck alone", () => {
  const [first, second] = range(2).map((run) => simulate(EXAMPLE, 5, run));
  expect(simulate(EXAMPLE, 5, 1)).toEqual(second);
  expect(first.map(({ scores, ...item }) => item)).toEqual(second.map(({ scores, ...item }) => item));
  const both = first.map(({ scores }, index) => ({ scores: [scores[1], second[index].scores[1]] }));
  expect(Math.abs(disagreement(both, 0, 1) - 10)).toBeLessThan(3);
});
