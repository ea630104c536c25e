// The quick version of bench/gates.ts.
import { expect, test } from "vitest";
import { FLAT, followAdvice, gatesOf, percentOf } from "../../../bench/gate-simulation.ts";
import { EXAMPLE_CURVE } from "../../../core/position/evidence/simulation.ts";

test("with 1,177 items, an unchanged model with the example's curve seldom fails at tolerance 0, and passes the default rules", () => {
  const gates = gatesOf({ items: 1177, from: EXAMPLE_CURVE, to: EXAMPLE_CURVE }, 200);
  const passes = (name) =>
    percentOf(gates, ({ usual }) => usual.checks.find((check) => check.name === name).verdict === "pass");
  expect(percentOf(gates, ({ strict }) => strict.verdict === "fail")).toBeLessThanOrEqual(7);
  for (const name of ["P_mean", "S_meta", "Middle dip", "Tilt to the start", "Tilt to the end"]) {
    expect(passes(name), name).toBeGreaterThanOrEqual(90);
  }
  expect(passes("Corrected P_var")).toBeGreaterThanOrEqual(75);
});

test("with 1,177 items, a change from a flat curve to the example's fails at tolerance 0", () => {
  const gates = gatesOf({ items: 1177, from: FLAT, to: EXAMPLE_CURVE }, 40);
  expect(percentOf(gates, ({ strict }) => strict.verdict === "fail")).toBeGreaterThanOrEqual(90);
});

test("the items that an inconclusive gate asks for usually decide it", () => {
  const verdicts = followAdvice({ items: 300, from: FLAT, to: EXAMPLE_CURVE }, 40).flatMap(({ after }) => after ?? []);
  expect(verdicts.length).toBeGreaterThan(15);
  expect(percentOf(verdicts, ({ verdict }) => verdict !== "inconclusive")).toBeGreaterThanOrEqual(70);
});
