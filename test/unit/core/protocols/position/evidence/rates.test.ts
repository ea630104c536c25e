// A quick form of bench/evidence.ts. Each bound leaves about two and a half standard errors for the fewer runs.
import { expect, test } from "vitest";
import { calledBiased, coverage, paperRule, statedDip } from "../../../../../../bench/evidence-rates.ts";
import { itemsNeeded, simulatedPower, USUAL } from "../../../../../../core/protocols/position/evidence/planning.ts";
import { EXAMPLE_CURVE } from "../../../../../../core/protocols/position/evidence/simulation.ts";

function expectBetween(value, low, high) {
  expect(value).toBeGreaterThanOrEqual(low);
  expect(value).toBeLessThanOrEqual(high);
}

test("the paper's rule takes noise for a pattern on 300 items", () => {
  const { medianPRan, unstable } = paperRule({ items: 300 }, 200);
  expectBetween(medianPRan, 6.5, 7.5);
  expectBetween(unstable, 60, 77);
});

test.each([
  [120, 0, 200, 9],
  [300, 0.5, 200, 9],
  [1177, 0, 60, 12],
])(
  "%i items without bias, whose neighbours share %d of their luck, are seldom called biased",
  (items, neighbourLuck, runs, most) => {
    expectBetween(calledBiased({ items, neighbourLuck }, runs), 1, most);
  },
);

test.each([
  [300, 100, 85],
  [1177, 30, 100],
])("the example curve is found with %i items", (items, runs, least) => {
  expect(calledBiased({ items, curve: EXAMPLE_CURVE }, runs)).toBeGreaterThanOrEqual(least);
});

test("95% intervals cover the truth", () => {
  const { rs, pMean, sMeta } = coverage({ items: 120, curve: EXAMPLE_CURVE }, 600);
  for (const share of [rs, pMean, sMeta]) expectBetween(share, 92.5, 97.5);
});

test.each(["middle", "onePosition"])("the %s dip that a report states is found about 4 times in 5", (shape) => {
  expectBetween(statedDip({ items: 300 }, shape, 100).found, 70, 90);
});

test.each([{}, { disagreement: 0, positions: 4 }])(
  "the planned items find the dip about 4 times in 5 (%j)",
  (changes) => {
    const assumptions = { ...USUAL, ...changes };
    expectBetween(simulatedPower(7, "middle", assumptions, itemsNeeded(7, "middle", assumptions), 100), 70, 92);
  },
);
