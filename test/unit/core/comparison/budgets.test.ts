import { describe, expect, test } from "vitest";
import { LEVEL, RISING, simulateGrid } from "../../../../bench/budget-simulation.ts";
import { compare } from "../../../../core/comparison/compare.ts";
import { flatMetrics } from "../../../../core/comparison/flat-metrics.ts";
import { buildReport } from "../../../../core/protocols/report.ts";
import { resolveSettings } from "../../../../core/protocols/settings.ts";
import { changeTables } from "../../../../views/reports/comparison-tables.ts";
import { renderHistory } from "../../../../views/reports/history-terminal.ts";
import { edited, NO_PROVENANCE, refusalOf, sideOf } from "../../../support/data/sides.ts";

const withSettings = (side, settings) => ({
  ...side,
  provenance: { ...side.provenance, settings: resolveSettings({ ...side.provenance.settings, ...settings }) },
});

/** A tenth of the items are of a task of their own, so that pooling and the mean over tasks differ. */
function gridOf(accuracies, run = 0, settings = {}) {
  const results = simulateGrid({ items: 300, continuous: "metric" in settings }, accuracies, 1, run).flat();
  const side = { provenance: { ...NO_PROVENANCE, datasetDigest: "a".repeat(64) }, results };
  return edited(withSettings(side, { protocol: "budget", ...settings }), ({ item }) => ({
    task: item.endsWith("0") ? "few" : "many",
  }));
}

const reportOf = (side) => buildReport({ kind: "trials", warnings: [], ...side });
const only = (side, keep) => ({ ...side, results: side.results.filter(keep) });
const namesOf = ({ gate }) => gate.checks.filter(({ role }) => role === "main").map(({ name }) => name);
const reasonsOf = (warnings) => warnings.map(({ reason }) => reason);
const [baseline, candidate] = [gridOf(RISING), gridOf([37.53, 65.9, 68.96, 52], 1)];

test("each side's figures are those of its report, and only the means have intervals", () => {
  const { budget } = compare({ baseline, candidate }).overall;
  for (const [name, side] of Object.entries({ baseline, candidate })) {
    const own = reportOf(side).budget;
    for (const figure of ["bestFixed", "oracle", "headroom", "confusion", "textOverwrite"]) {
      expect(budget[figure][name], figure).toBeCloseTo(own[figure], 9);
    }
    expect(budget.byCondition.map(({ condition, accuracy }) => [condition, accuracy[name]])).toEqual(
      own.conditions.map(({ condition, accuracy }) => [condition, expect.closeTo(accuracy, 9)]),
    );
  }
  expect(Object.keys(budget).filter((key) => budget[key].interval)).toEqual(["oracle", "confusion", "textOverwrite"]);
});

test("the default gate fails the budget that got worse, on pooled items", () => {
  const comparison = compare({ baseline, candidate });
  const { checks, verdict } = comparison.gate;
  expect(namesOf(comparison)).toEqual(["Accuracy at 16f", "Accuracy at 32f", "Accuracy at 64f"]);
  expect([verdict, ...checks.slice(0, 3).map((check) => check.verdict === "fail")]).toEqual([
    "fail",
    false,
    false,
    true,
  ]);
  expect(reasonsOf(comparison.warnings)).toEqual(["BIAS_GREW"]);
  expect(checks[2].worsening).toBeCloseTo(-comparison.overall.budget.byCondition[3].accuracy.difference, 9);
  expect(comparison.flips.listed[0].lost).toContain("64f");
  expect(changeTables(comparison).map(({ columns }) => columns[0])).toContain("Accuracy at");
  expect(compare({ baseline, candidate: baseline }).gate.verdict).toBe("pass");
});

test("the repeat control is left out, even where it failed", () => {
  const shifted = baseline.results
    .filter(({ condition }) => condition === "16f")
    .map((trial) => ({ ...trial, condition: "16f/shift-1", outcome: "failed", score: undefined }));
  const repeated = withSettings({ ...baseline, results: [...baseline.results, ...shifted] }, { repeatControl: "16f" });
  const { gate, overall } = compare({ baseline, candidate: repeated });
  expect([gate.verdict, overall]).toEqual(["pass", compare({ baseline, candidate: baseline }).overall]);
});

test("grids that differ are refused, or matched when that is asked for", () => {
  const smaller = withSettings(
    only(baseline, ({ condition }) => condition !== "64f"),
    { budgets: ["text", "16f", "32f"] },
  );
  expect(refusalOf(() => compare({ baseline, candidate: smaller })).problems).toContain(
    "Only the baseline has these conditions: 64f.",
  );
  const { oracle } = compare({ baseline, candidate: smaller, commonPart: true }).overall.budget;
  expect(oracle).toMatchObject({ baseline: expect.closeTo(reportOf(smaller).budget.oracle, 9), difference: 0 });
});

test.each([
  ["lacks a budget", only(baseline, ({ condition }) => condition !== "64f"), ["INCOMPLETE"]],
  ["is at chance", gridOf([25, 25, 25, 25]), ["UNINFORMATIVE"]],
  [
    "gives a stock reply",
    edited(withSettings(baseline, { metric: "token-f1" }), () => ({ outcome: "scored", score: 0.2 })),
    ["UNINFORMATIVE"],
  ],
  ["repeats a row", { ...baseline, duplicates: [baseline.results[0]] }, ["DUPLICATES", "DUPLICATES"]],
])("a model that %s does not even pass against itself", (_, side, reasons) => {
  const { verdict, obstacles } = compare({ baseline: side, candidate: side }).gate;
  expect([verdict, reasonsOf(obstacles)]).toEqual(["inconclusive", reasons]);
});

test.each([
  [{ metric: "headroom" }, /no valid paired interval/],
  [{ metric: "accuracy", condition: "128f" }, /their conditions are text, 16f, 32f, 64f/],
  [{ metric: "accuracy", condition: "many" }, /"many" is not a condition/],
  [{ metric: "oracle", condition: "16f" }, /goes with accuracy only/],
  [{ metric: "regressionRate" }, /needs open-ended items/],
  [{ metric: "pMean" }, /needs the probe alone/],
])("the rule %j is refused", (rule, why) => {
  expect(refusalOf(() => compare({ baseline, candidate, gate: { rules: [rule] } })).problems).toEqual([
    expect.stringMatching(why),
  ]);
});

test("a bound on a budget takes any spelling of it", () => {
  const gate = { rules: [{ metric: "accuracy", condition: "64F@151k", min: 70 }] };
  expect(compare({ candidate, gate }).gate.checks).toMatchObject([
    { name: "Accuracy at 64f (min 70)", verdict: "fail" },
  ]);
});

describe("open-ended scores", () => {
  const f1 = gridOf(RISING, 0, { metric: "token-f1" });
  const judged = (checkpoint, more) =>
    withSettings(f1, { metric: "judge", judge: { model: "j", checkpoint }, ...more });

  test("are gated on their means, and compared by the report's regression rate", () => {
    const after = gridOf(LEVEL, 1, { metric: "token-f1" });
    const comparison = compare({ baseline: f1, candidate: after });
    expect(namesOf(comparison)).toEqual(["Score at 16f", "Score at 32f", "Score at 64f"]);
    const { regressionRate, confusion } = comparison.overall.budget;
    expect([regressionRate.candidate, confusion]).toEqual([
      expect.closeTo(reportOf(after).budget.regressions.at(-1).rate, 9),
      undefined,
    ]);
  });

  test("are gated by position too, and a small move is no flip", () => {
    const side = withSettings(sideOf(), { metric: "rouge-l" });
    const scored = (loss) => edited(side, ({ score }) => ({ outcome: "scored", score: 0.2 + score / 2 - loss }));
    expect(compare({ baseline: scored(0), candidate: scored(0) }).gate.verdict).toBe("pass");
    expect(compare({ baseline: scored(0), candidate: scored(0.1) })).toMatchObject({
      gate: { verdict: "fail" },
      overall: { sMeta: { difference: expect.closeTo(-10) } },
      flips: { items: 0 },
    });
  });

  test.each([
    ["The protocol", baseline, sideOf({ items: 30 })],
    ["The source of the frames", baseline, withSettings(baseline, { source: "cache" })],
    ["The source of the frames", baseline, { ...baseline, provenance: NO_PROVENANCE, source: "cache" }],
    ["The scoring", baseline, f1],
    ["The metric", f1, withSettings(f1, { metric: "rouge-l" })],
    ["The metric", f1, { ...f1, provenance: NO_PROVENANCE, metric: "rouge-l" }],
    ["The judge", judged("1"), judged("2")],
    ["The rubric", judged("1"), judged("1", { rubric: "Grade {answer} against {reference} for {question}." })],
  ])("%s must be the same, even for the common part", (subject, baseline, candidate) => {
    const { reason, problems } = refusalOf(() => compare({ baseline, candidate, commonPart: true }));
    expect([reason, problems[0]]).toEqual(["NOT_COMPARABLE", expect.stringContaining(`${subject} is `)]);
  });

  test("get a warning where a side names no metric or source", () => {
    const { warnings } = compare({ baseline: f1, candidate: { ...f1, provenance: NO_PROVENANCE } });
    expect(reasonsOf(warnings)).toEqual(["PROVENANCE_UNKNOWN", "METRIC_UNKNOWN", "SOURCE_UNKNOWN"]);
  });

  test("of two metrics get two tables in a history", () => {
    const metrics = flatMetrics([{ entry: "e", report: reportOf(f1) }]);
    const points = ["token-f1", "rouge-l"].map((scoring) => ({
      checkpoint: "c",
      metrics,
      reports: [{ entry: "e", scoring }],
    }));
    const shown = renderHistory(points, { color: false });
    expect(shown.match(/^e, .*/gm)).toEqual(["e, by token-f1", "e, by rouge-l"]);
    expect(shown).toContain(metrics["e/regression_rate_5"].toFixed(2));
  });
});

test("a subset of the positions is complete, and is gated on those", () => {
  const asked = ["alone", "1", "5", "10"];
  const side = withSettings(
    only(sideOf({ items: 180 }), ({ condition }) => asked.includes(condition)),
    { atPositions: [1, 5, 10] },
  );
  const { gate, overall } = compare({ baseline: side, candidate: side });
  const [first, middle, last] = overall.byPosition.map(({ relativeScore }) => relativeScore.candidate);
  expect([gate.verdict, overall.middleDip.candidate]).toEqual(["pass", expect.closeTo((first + last) / 2 - middle)]);
});

test("blind evaluations are gated on their one accuracy, and one at chance never passes", () => {
  const alone = only(withSettings(sideOf({ items: 180 }), { blind: true }), ({ condition }) => condition === "alone");
  const blind = edited(alone, ({ item }) => ({ condition: "blind", truth: "ABCD"[Number(item.slice(5)) % 4] }));
  const lost = edited(blind, () => ({ outcome: "wrong", score: 0 }));
  const verdictOf = (baseline, candidate) => compare({ baseline, candidate }).gate.verdict;
  expect(namesOf(compare({ baseline: blind, candidate: blind }))).toEqual(["Mean accuracy"]);
  expect([verdictOf(blind, blind), verdictOf(blind, lost), verdictOf(lost, lost)]).toEqual([
    "pass",
    "fail",
    "inconclusive",
  ]);
});
