// The quick version of bench/gates.ts.
import { expect, test } from "vitest";
import { followAdvice, gatesOf, percentOf, SHIFTS } from "../../../../bench/gate-simulation.ts";

const shareOf = (gates, wanted) => percentOf(gates, ({ verdict }) => verdict === wanted);

test("an unchanged model passes 99 times in 100 with 1,177 items", () => {
  expect(shareOf(gatesOf(SHIFTS.Unchanged, 1177, 100), "pass")).toBeGreaterThanOrEqual(99);
});

test("a loss at the tolerance seldom passes or fails", () => {
  const gates = gatesOf(SHIFTS["Everything loses exactly 5 points"], 300, 100);
  expect(shareOf(gates, "inconclusive")).toBeGreaterThanOrEqual(90);
});

test("the items that an inconclusive gate asks for usually decide it", () => {
  const verdicts = followAdvice(SHIFTS.Unchanged, 300, 60).flatMap(({ after }) => after ?? []);
  expect(verdicts.length).toBeGreaterThan(5);
  expect(shareOf(verdicts, "pass")).toBeGreaterThanOrEqual(70);
});
