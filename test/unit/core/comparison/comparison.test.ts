import { describe, expect, test } from "vitest";
import { compare } from "../../../../core/comparison/compare.ts";
import { EXAMPLE_CURVE } from "../../../../core/protocols/position/evidence/simulation.ts";
import { buildReport } from "../../../../core/protocols/report.ts";
import { edited, NO_PROVENANCE, refusalOf, sideOf } from "../../../support/data/sides.ts";

const baseline = sideOf({ items: 120 });
const candidate = sideOf({ items: 120, run: 1, curve: EXAMPLE_CURVE });
const bare = (side, keep = () => true) => ({ provenance: NO_PROVENANCE, results: side.results.filter(keep) });

test("each side's figures are those of its report, overall, by position and by task", () => {
  const { overall, byTask } = compare({ baseline, candidate });
  for (const [name, side] of Object.entries({ baseline, candidate })) {
    const { position } = buildReport({ kind: "trials", warnings: [], ...side });
    const pairs = [[overall, position], ...byTask.map(({ changes }, index) => [changes, position.byTask[index]])];
    for (const [changes, figures] of pairs) {
      for (const key of ["sMeta", "pMean", "pRan", "pVar", "composite"]) {
        expect(changes[key][name]).toBeCloseTo(figures[key], 8);
      }
      const rs = figures.relativeScores;
      expect(changes.byPosition.map(({ relativeScore }) => relativeScore[name])).toEqual(
        rs.map((x) => expect.closeTo(x, 8)),
      );
      expect(changes.middleDip[name]).toBeCloseTo((rs[0] + rs[9]) / 2 - (rs[3] + rs[4] + rs[5] + rs[6]) / 4, 8);
      expect(changes.tilt[name]).toBeCloseTo((rs[0] + rs[1] + rs[2] - rs[7] - rs[8] - rs[9]) / 3, 8);
    }
  }
  const withInterval = Object.keys(overall).filter((key) => overall[key].interval);
  expect(withInterval).toEqual([
    "meanAccuracy",
    "sMeta",
    "pMean",
    "middleDip",
    "tilt",
    "correctedPVar",
    "unparsed",
    "truncated",
    "refused",
  ]);
});

test("the order of the rows leaves no trace", () => {
  const reversed = { ...baseline, results: baseline.results.toReversed() };
  expect(compare({ baseline: reversed, candidate })).toEqual(compare({ baseline, candidate }));
});

test("flips are counted in full, and listed worst first up to the limit", () => {
  const set = (side, items, outcome) =>
    edited(
      side,
      ({ item, condition }) => items[item]?.includes(condition) && { outcome, score: Number(outcome === "correct") },
    );
  const [lost, gained] = [{ "item-1": ["2"], "item-7": ["alone", "10"] }, { "item-3": ["5"] }];
  const sides = {
    baseline: set(set(baseline, lost, "correct"), gained, "wrong"),
    candidate: set(set(baseline, lost, "unparsed"), gained, "correct"),
  };
  expect(compare({ ...sides, maxFlips: 2 }).flips).toMatchObject({
    items: 3,
    lost: 3,
    gained: 1,
    listed: [
      { item: "item-7", lost: ["alone", "10"], gained: [] },
      { item: "item-1", lost: ["2"], gained: [] },
    ],
  });
  expect(refusalOf(() => compare({ ...sides, maxFlips: -1 })).reason).toBe("REQUEST_INVALID");
});

test("an item with a failed trial is left out on both sides, and is no flip", () => {
  const failing = edited(
    baseline,
    ({ item, condition }) => item === "item-0" && condition === "3" && { outcome: "failed", score: undefined },
  );
  expect(compare({ baseline, candidate: failing })).toMatchObject({
    items: 119,
    itemsLeftOut: 1,
    flips: { items: 0 },
    overall: { pMean: { difference: 0 } },
  });
});

test("RS is absent, never 0, where nothing is correct alone", () => {
  const blind = edited(candidate, ({ condition }) => condition === "alone" && { outcome: "wrong", score: 0 });
  const { overall, gate } = compare({ baseline, candidate: blind });
  expect(Object.keys(overall)).toEqual(["byPosition", "meanAccuracy", "sMeta", "unparsed", "truncated", "refused"]);
  expect(gate.verdict).toBe("fail");
});

describe("sides that differ", () => {
  test("are refused, with the dataset and each setting named", () => {
    const provenance = { dataset: "e", datasetDigest: "b".repeat(64), settings: { seed: 4, limitClips: 50 } };
    expect(refusalOf(() => compare({ baseline, candidate: sideOf({ items: 120, provenance }) }))).toEqual({
      reason: "NOT_COMPARABLE",
      problems: [
        'The dataset is "d" (digest aaaaaaaaaaaa) in the baseline, and "e" (digest bbbbbbbbbbbb) in the candidate.',
        "The setting limitClips is not set in the baseline, and 50 in the candidate.",
        "The setting seed is 0 in the baseline, and 4 in the candidate.",
      ],
    });
  });

  test("without provenance are told apart by items and conditions, and compared on the rest when asked", () => {
    const smaller = bare(candidate, ({ item, condition }) => item !== "item-5" && condition !== "4");
    expect(refusalOf(() => compare({ baseline, candidate: smaller })).problems).toEqual([
      'Only the baseline has 1 item: "item-5".',
      "Only the baseline has these conditions: 4.",
    ]);
    const common = compare({ baseline, candidate: smaller, commonPart: true });
    expect(common).toMatchObject({ items: 119, warnings: [{ reason: "COMMON_PART" }], gate: { obstacles: [] } });
    expect(common.overall.byPosition).toHaveLength(9);
  });

  test.each([
    ["question", "Who?", "Why?"],
    ["truth", "A", "B"],
    ["options", ["x", "y"], ["y", "x"]],
    ["clip", "one.mp4", "two.mp4"],
    ["task", "one", "two"],
  ])("do not share an id whose %s differs", (fact, before, after) => {
    const stating = (side, value) => bare(edited(side, ({ item }) => item === "item-2" && { [fact]: value }));
    const sides = { baseline: stating(baseline, before), candidate: stating(candidate, after) };
    expect(refusalOf(() => compare(sides)).problems).toEqual([`1 item differs in ${fact}: "item-2".`]);
    expect(compare({ ...sides, commonPart: true }).items).toBe(119);
  });

  test("in their number of positions share the probe alone, which the default gate does not pass on", () => {
    const longer = sideOf({ items: 120, curve: Array(12).fill(100) });
    const gate = compare({ baseline, candidate: longer, commonPart: true }).gate;
    expect(gate.checks.map(({ name }) => name)).toEqual(["S_meta"]);
    expect(gate).toMatchObject({ verdict: "inconclusive", obstacles: [{ reason: "NO_POSITIONS" }] });
  });

  test("in every item are refused even when the common part is asked for", () => {
    const other = bare(edited(candidate, ({ item }) => ({ item: `other-${item}` })));
    expect(refusalOf(() => compare({ baseline, candidate: other, commonPart: true })).reason).toBe("NOTHING_IN_COMMON");
  });
});

test("a table without clips or tasks takes them from the other side", () => {
  const plain = bare(edited(baseline, ({ item }) => ({ clip: item, task: "all" })));
  const { overall, warnings } = compare({ baseline: plain, candidate });
  expect(overall).toEqual(compare({ baseline, candidate }).overall);
  expect(warnings).toMatchObject([{ reason: "PROVENANCE_UNKNOWN" }]);
});
