import { expect, test } from "vitest";
import { droppedPair, flippedPair, GATES, runWithLooks } from "../../../../bench/early-stop-simulation.ts";
import { percentOf } from "../../../../bench/gate-simulation.ts";
import { range } from "../../../../core/base/collections.ts";
import { packSide, unpackSide } from "../../../../core/comparison/baseline-results.ts";
import { compare } from "../../../../core/comparison/compare.ts";
import { itemsByLook } from "../../../../core/comparison/gate/interim.ts";
import { studentQuantile } from "../../../../core/statistics/distributions.ts";
import { edited, NO_PROVENANCE, refusalOf, sideOf } from "../../../support/data/sides.ts";

const clipsOf = (sizes) => sizes.flatMap((size, clip) => range(size).map(() => ({ clip })));
const earlyItems = (items) => itemsByLook(items)[0];
const [baseline, candidate] = [sideOf({ items: 90 }), sideOf({ items: 90, run: 1 })];

test("the look takes the first third of the clips, and never over a third of the items", () => {
  expect(earlyItems(clipsOf(range(36).map((clip) => (clip < 12 ? 1 : 2))))).toHaveLength(12);
  expect(earlyItems(clipsOf(range(36).map((clip) => (clip === 11 ? 5 : 1))))).toHaveLength(11);
  expect(refusalOf(() => earlyItems(clipsOf(range(29).map(() => 1)))).problems).toEqual([
    "stopEarly: needs 10 clips in the first third, and of 29 clips that holds 9. Add clips, or do not stop early.",
  ]);
});

test("a candidate with two looks fails at 0.025, and passes at 0.05 as any other", () => {
  const gate = { rules: [{ metric: "sMeta" }] };
  const [once, twice] = [undefined, 2].map((gateLooks) => {
    const provenance = { ...candidate.provenance, gateLooks };
    return compare({ baseline, candidate: { ...candidate, provenance }, gate }).gate.checks[0];
  });
  const clips = new Set(candidate.results.map(({ clip }) => clip)).size;
  expect((twice.worsening - twice.lowerBound) / (once.worsening - once.lowerBound)).toBeCloseTo(
    studentQuantile(0.975, clips - 1) / studentQuantile(0.95, clips - 1),
  );
  expect(twice.upperBound).toBe(once.upperBound);
});

test("a stopped candidate is held against a file without provenance on the items that it reached, and cannot pass", () => {
  const stopped = {
    provenance: { ...baseline.provenance, stopped: true },
    results: baseline.results.slice(0, 30 * 11),
  };
  expect(compare({ baseline: { ...baseline, provenance: NO_PROVENANCE }, candidate: stopped })).toMatchObject({
    items: 30,
    gate: {
      verdict: "inconclusive",
      obstacles: expect.arrayContaining([expect.objectContaining({ reason: "STOPPED" })]),
    },
  });
});

test("a baseline that travels in a request gives the same comparison, unless a score is out of range", () => {
  expect(compare({ baseline: unpackSide(packSide(baseline)), candidate })).toEqual(compare({ baseline, candidate }));
  expect(refusalOf(() => unpackSide(packSide(edited(baseline, () => ({ score: 80 }))))).reason).toBe("RESULTS_INVALID");
});

// The quick version of bench/early-stop.ts.
test("with 1,177 items, a drop of 10 points fails within a third of the trials, and one at the tolerance seldom fails", () => {
  const runsOf = (drop, runs) =>
    range(runs).map((seed) => runWithLooks(droppedPair(drop, seed), GATES.meanAccuracy, false));
  expect(percentOf(runsOf(10, 30), ({ shareSpent }) => 3 * shareSpent <= 1)).toBeGreaterThanOrEqual(90);
  expect(percentOf(runsOf(5, 60), ({ verdict }) => verdict === "fail")).toBeLessThanOrEqual(7);
});

test("2% of flipped items pass on 40% of the trials, a loss at the tolerance seldom passes, and one of 15 points never", () => {
  const runsOf = (lost, gained, runs) =>
    range(runs).map((seed) => runWithLooks(flippedPair(lost, gained, seed), GATES.meanAccuracy, true));
  const passes = ({ verdict }) => verdict === "pass";
  expect(percentOf(runsOf(1, 1, 50), (run) => passes(run) && run.shareSpent <= 0.4)).toBeGreaterThanOrEqual(90);
  expect(percentOf(runsOf(5, 0, 300), passes)).toBeLessThanOrEqual(7);
  expect(percentOf(runsOf(15, 0, 50), passes)).toBe(0);
});

test("results that passed early pass again as a candidate, name the tasks that they hardly saw, and are no baseline", () => {
  const whole = sideOf({ items: 600 });
  const rare = edited(whole, ({ item }) => ({ "item-0": { task: "rare" }, "item-599": { task: "unreached" } })[item]);
  const partial = {
    provenance: { ...whole.provenance, stopped: true, passedEarly: true, passLooks: 4 },
    results: rare.results.slice(0, 300 * 11),
  };
  const { gate } = compare({ baseline: rare, candidate: partial });
  expect(gate).toMatchObject({ verdict: "pass", tooSmall: ["Mean accuracy in rare", "Mean accuracy in unreached"] });
  expect(gate.summary).toContain("Too few clips to judge: Mean accuracy in rare");
  expect(compare({ baseline: partial, candidate: rare }).gate).toMatchObject({
    verdict: "inconclusive",
    obstacles: [{ reason: "STOPPED" }],
  });
});
