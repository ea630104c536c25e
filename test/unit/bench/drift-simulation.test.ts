// The quick version of bench/drift.ts.
import { expect, test } from "vitest";
import { firstAlert } from "../../../bench/drift-simulation.ts";
import { range } from "../../../core/base/collections.ts";

// With few items, which is quicker and leaves more to chance.
test("30 unchanged checkpoints seldom fail against their parents or the best of them", () => {
  const alerts = range(10).flatMap((seed) => firstAlert({ items: 300, drift: 0, isPinned: false }, seed) ?? []);
  expect(alerts).toEqual([]);
});

test.each([true, false])("losses of 2 points add up to a failure (pinned baseline: %s)", (isPinned) => {
  expect([3, 4]).toContain(firstAlert({ items: 1177, drift: 2, isPinned }, 1));
});
