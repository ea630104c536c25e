import { expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { fitCurve, patternOf } from "../../../../../core/protocols/position/pattern.ts";

const positions = range(10).map((x) => x + 1);

test.each([
  ["a flat line", () => 95, "stable"],
  ["a slope of exactly 0.5", (x) => 90.1 + 0.5 * x, "stable"],
  ["a slope of exactly -0.5", (x) => 90.1 - 0.5 * x, "stable"],
  ["a rise", (x) => 90 + 0.51 * x, "neighbor-preference"],
  ["a fall", (x) => 90 - 0.51 * x, "head-preference"],
  ["a bowl", (x) => 80 + (x - 4.5) ** 2, "lost-in-the-middle"],
  ["a zigzag", (x) => 80 + 10 * (x % 2), "volatile"],
])("%s", (_, curve, pattern) => {
  expect(patternOf(fitCurve(positions, range(10).map(curve)))).toBe(pattern);
});

test("unevenly spaced positions are fitted where they lie", () => {
  const uneven = [1, 2, 5, 9, 20];
  const fitted = (curve) => fitCurve(uneven, uneven.map(curve));
  expect(fitted((x) => 3 * x + 1).slope).toBeCloseTo(3, 9);
  expect(fitted((x) => x * x - 7 * x).quadraticMse).toBeCloseTo(0, 9);
  expect(fitted((x) => x * x - 7 * x).linearMse).toBeGreaterThan(100);
});
