import { expect, test } from "vitest";
import { matchAll, matchGrids } from "../../../../../core/protocols/budget/matched-grid.ts";
import { overlapOf } from "../../../../../core/protocols/budget/overlap.ts";
import { GRID, inputOf, reasonsOf, trialsOf } from "../../../../support/data/budget-grids.ts";

const modelOf = (model, marks, conditions = GRID, more = {}) =>
  inputOf(trialsOf(marks, conditions), { provenance: { model }, ...more });

test("the overlap of Stable Curves, Unstable Items: sets of 125 and 98 that share 33", () => {
  const overlap = overlapOf({ firstConfused: 125, secondConfused: 98, shared: 33 }, 786);
  const { jaccard, chanceJaccard, chanceInterval, ratio, pValue } = overlap;
  const figures = [jaccard, chanceJaccard, chanceInterval.low, chanceInterval.high, ratio];
  expect(figures.map((figure) => figure.toFixed(2))).toEqual(["17.37", "7.54", "4.21", "10.95", "2.30"]);
  expect(pValue.toPrecision(4)).toBe("0.000002175");
});

test("an empty set has no overlap, and a full one overlaps by chance", () => {
  expect(overlapOf({ firstConfused: 0, secondConfused: 3, shared: 0 }, 5).jaccard).toBeUndefined();
  expect(overlapOf({ firstConfused: 5, secondConfused: 3, shared: 3 }, 5).ratio).toBeCloseTo(1);
});

test("models are cut to what they share, and one that shares too little stays out by name", () => {
  const { grids, warnings } = matchGrids([
    modelOf("odd", ["01"], ["8f", "256f"]),
    modelOf("long", ["01110", "10111", "10000"], [...GRID, "128f"]),
    modelOf("short", ["0110", "1011", "x111"]),
  ]);
  expect(grids).toMatchObject([
    { conditions: GRID, items: 2, overlaps: [{ first: "long", firstConfused: 1, secondConfused: 2, shared: 1 }] },
  ]);
  expect(grids[0].warnings[0].message).toBe("To match the others, long goes without 128f, and 1 item.");
  expect(warnings).toMatchObject([{ message: expect.stringContaining(": odd.") }]);
});

test("two sources are never matched", () => {
  const inputs = ["raw", "cache"].map((source) => modelOf("m", ["0110"], GRID, { source }));
  expect(matchGrids(inputs).grids).toEqual([]);
  expect(reasonsOf(matchGrids(inputs))).toEqual(["NOT_MATCHED"]);
  expect(() => matchAll({ inputs, budgets: [] })).toThrow(/different sources/);
});

test("an id with two right answers is two items", () => {
  const inputs = ["AB", "AC"].map((truths) =>
    inputOf(trialsOf(["0110", "0110"], GRID, (number) => ({ truth: truths[number] }))),
  );
  expect(matchGrids(inputs).grids[0].items).toBe(1);
});
