// The quick version of bench/drift.ts.
import { expect, test } from "vitest";
import { firstAlert } from "../../bench/drift-simulation.ts";
import { range } from "../../core/collections.ts";

// With few items, which is quicker and leaves more to chance.
test("at least 95% of unchanged series raise no alert", () => {
  expect(range(20).flatMap((seed) => firstAlert({ items: 300, drift: 0 }, seed) ?? []).length).toBeLessThanOrEqual(1);
});

test.each(range(2))(
  "a drift of half a point a checkpoint is caught once it is past the tolerance (seed %i)",
  (seed) => {
    const checkpoint = firstAlert({ items: 1177, drift: 0.5 }, seed);
    expect(checkpoint).toBeGreaterThan(10);
    expect(checkpoint).toBeLessThanOrEqual(25);
  },
);
