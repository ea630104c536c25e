import { expect, test } from "vitest";
import { judgeCauses, simulatedExplanation } from "../../../../../bench/explain-simulation.ts";
import { range } from "../../../../../core/base/collections.ts";
import { unknownProvenance } from "../../../../../core/formats/results/provenance.ts";
import { explanationFinding } from "../../../../../core/protocols/explain/summary.ts";
import { buildReport, chooseNextStage } from "../../../../../core/protocols/report.ts";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";

test.each(["finding", "mixing", "reading"])("a loss by %s is mostly named, and never as another", (cause) => {
  const planted = { loss: 8, causes: [cause] };
  const judged = range(8).map((seed) => judgeCauses(simulatedExplanation(300, planted, seed), planted));
  expect(judged.filter(({ right }) => right).length).toBeGreaterThanOrEqual(6);
  expect(judged.filter(({ wrong }) => wrong)).toEqual([]);
});

test("the parts add up to the loss, and an undecided cause says what more items would cost", () => {
  const report = range(5)
    .map((seed) => simulatedExplanation(300, { loss: 8, causes: ["finding", "mixing", "reading"] }, seed))
    .find(({ verdict }) => verdict === "undecided");
  expect(report.causes.reduce((total, { points }) => total + points, 0)).toBeCloseTo(report.loss.points);
  expect(report.more.items).toBeGreaterThan(300);
  expect(report.more.requests / (report.more.items - 300)).toBeCloseTo(22, 0);
  expect(explanationFinding(report, 10)).toContain("The cause is undecided");
});

test("without a loss nothing is named, and the effective context is still measured", () => {
  const report = simulatedExplanation(300, { loss: 0, causes: ["finding"], lengths: { 10: 86, 20: 60 } }, 0);
  expect(report).toMatchObject({ verdict: "no-loss", causes: [] });
  expect(report.remedy).toBeUndefined();
  expect(report.effectiveContext).toMatchObject({ atLeast: { segments: 5, frames: 30 }, under: { segments: 20 } });
});

test("a length does not count after a shorter one that fails", () => {
  const { effectiveContext } = simulatedExplanation(300, { loss: 0, causes: ["finding"], lengths: { 5: 60 } }, 0);
  expect(effectiveContext).toMatchObject({ atLeast: { segments: 3 }, under: { segments: 5 } });
});

const provenance = { ...unknownProvenance([]), settings: resolveSettings({ protocol: "explain", positions: 6 }) };

/** The first stage, on 40 clips of one item. */
function firstStage(outcomeOf) {
  const results = range(40).flatMap((index) =>
    ["alone", "1", "2", "3", "4", "5", "6"].map((condition) => {
      const half = index % 2 ? "second" : "first";
      const names = { item: `q${index}`, clip: `c${index}`, task: "all", strata: { explain_half: half } };
      return {
        ...names,
        condition,
        outcome: outcomeOf(half, Number(condition), index),
        failure: "The server is away.",
      };
    }),
  );
  return { kind: "trials", results, provenance, warnings: [] };
}

test("each half takes its weak positions from the other, so luck that only one has is no loss", () => {
  const input = firstStage((half, position) =>
    (half === "first" ? position <= 3 : position >= 4) ? "wrong" : "correct",
  );
  expect(chooseNextStage(input)).toEqual({
    stage: 1,
    firstHalf: [4, 5, 6],
    secondHalf: [1, 2, 3],
    hasLoss: false,
    remedies: [],
  });
});

test("nothing is chosen on what many failed trials have left, and such results are incomplete", () => {
  const input = firstStage((_half, position, index) => (position === 2 && index < 12 ? "failed" : "correct"));
  expect(() => chooseNextStage(input)).toThrow(/12 items have a failed trial.*The server is away/);
  expect(buildReport(input)).toMatchObject({
    complete: false,
    itemsLeftOut: 12,
    explain: { verdict: "insufficient-data" },
  });
});
