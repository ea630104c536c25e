import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { flatMetrics } from "../../../../core/comparison/flat-metrics.ts";
import { noOutcomes } from "../../../../core/evaluation/results.ts";
import { historyCsv, renderHistory } from "../../../../views/reports/history-terminal.ts";

test("flat metrics leave out what is undefined, and keep a zero", () => {
  const evidence = { sMeta: { low: 0, high: 9 }, byPosition: [{ position: 7, interval: { low: 1, high: 2 } }] };
  const report = (position, outcomes) => ({
    protocol: "position",
    items: 4,
    outcomes,
    provenance: {},
    position: { evidence, ...position },
  });
  const blind = report({ positions: [1], accuracies: [25], relativeScores: [], sMeta: 0 }, noOutcomes());
  const swept = report(
    { positions: [1, 7], accuracies: [], relativeScores: [3, 1.5] },
    { ...noOutcomes(), correct: 5, unparsed: 2, failed: 1 },
  );
  const changes = { parent: { tilt: { baseline: 5, candidate: 3, difference: -2 } } };
  expect(flatMetrics([{ entry: "a", report: blind, result: "inconclusive", changes }], "fail")).toEqual({
    verdict: -1,
    "a/verdict": 0,
    "a/s_meta": 0,
    "a/s_meta_low": 0,
    "a/s_meta_high": 9,
    "a/accuracy_1": 25,
    "a/items": 4,
    "a/tilt_vs_parent": -2,
  });
  expect(flatMetrics([{ entry: "b", report: swept }])).toMatchObject({
    "b/rs_1": 3,
    "b/rs_7": 1.5,
    "b/rs_7_low": 1,
    "b/unparsed_percent": 25,
    "b/failed_percent": 12.5,
  });
});

const points = [
  { checkpoint: "=1+1", step: 0, reports: [{ entry: "@q" }], metrics: { "@q/p_mean": 90 }, calibration: true },
  { checkpoint: "a;=b\u001b[2J", reports: [], metrics: { verdict: -1 }, verdict: "fail" },
];

test("CSV keeps text as text and numbers as numbers", () => {
  const csv = historyCsv(points);
  expect(parse(csv)).toEqual([
    ["step", "checkpoint", "'@q/p_mean", "verdict"],
    ["0", "'=1+1", "90", ""],
    ["", "a;=b\u001b[2J", "", "-1"],
  ]);
  expect(csv).toContain('"a;=b');
});

test("the table marks a calibration, names a checkpoint without figures, and obeys no escape", () => {
  const text = renderHistory(points, { color: false });
  expect(text).toMatch(/^0 +=1\+1 \* .* 90\.00 /m);
  expect(text).toContain("* A calibration");
  expect(text).toContain("a;=b\\u001b[2J has no figures; its verdict is fail.");
});
