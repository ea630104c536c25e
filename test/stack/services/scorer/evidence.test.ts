import { afterAll, beforeAll, expect, test } from "vitest";
import { readResults } from "../../../../core/formats/results.ts";
import { buildReport } from "../../../../core/protocols/report.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { evaluate, SMALL, startEmbedded } from "../../../support/platform.ts";
import { startModelServer } from "../../../support/stand-ins/model-server.ts";

let platform;
let server;
let dataset;
let evaluation;
let report;

beforeAll(async () => {
  [platform, server] = await Promise.all([startEmbedded(), startModelServer()]);
  const { path, videos } = await makeNumberedDataset({ clips: 12, questions: 6 });
  dataset = (await platform.api.createDataset({ path, videos })).id;
  ({ evaluation, report } = await evaluate(platform.api, { dataset, server }));
});
afterAll(() => Promise.all([platform.stop(), server.close()]));

test("a run's export gives the run's evidence", async () => {
  const chunks = [];
  for await (const { data } of platform.api.exportResults({ id: evaluation.id, format: "csv" })) chunks.push(data);
  const [set] = await readResults([{ path: "a.csv", files: [{ name: "a.csv", bytes: Buffer.concat(chunks) }] }], {});
  expect(report.position.evidence.pValue).toBeGreaterThan(0);
  expect(buildReport(set).position).toEqual(report.position);
  expect(buildReport(set).summary).toBe(report.summary);
});

test("the scorer exports the evidence", async () => {
  const lines = (await (await fetch(`${platform.url}/metrics`)).text()).split("\n");
  const gauge = (name, labels = "") =>
    Number(lines.find((line) => line.startsWith(`framegauge_${name}{`) && line.includes(labels))?.split(" ")[1]);
  const { evidence, byTask } = report.position;
  expect(gauge("bias_verdict_info", `verdict="${evidence.verdict}"`)).toBe(1);
  expect(gauge("bias_p_value")).toBe(evidence.pValue);
  expect(gauge("relative_score_bound_ratio", 'position="2",bound="lower"')).toBe(
    evidence.byPosition[1].interval.low / 100,
  );
  expect(gauge("position_range_noise_ratio", 'level="p95"')).toBe(evidence.noiseFloor.pRan.high / 100);
  expect(gauge("task_position_mean_ratio", 'task="odd"')).toBe(byTask[1].pMean / 100);
  expect(gauge("task_bias_p_value", 'task="odd"')).toBe(evidence.byTask[1].adjustedPValue);
});

test("an estimate says what dip the dataset could show", async () => {
  const dipWith = async (more) =>
    (await platform.api.estimateEvaluation({ dataset, settings: { ...SMALL, ...more } })).detectableDip;
  const { middle } = await dipWith({});
  expect(middle).toBeGreaterThan(10);
  expect(middle).toBeLessThan(30);
  expect(await dipWith({ limitClips: 5 })).toEqual({});
});
