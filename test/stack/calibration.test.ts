import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { plantedCurve } from "../../calibration/curves.ts";
import { plantedGrid } from "../../calibration/planted-grid.ts";
import { generateProbes } from "../../calibration/probes/generate.ts";
import { planSuite } from "../../calibration/probes/suite.ts";
import { startCalibrationServer } from "../../calibration/server.ts";
import { evaluate, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";

const settings = { framesPerClip: 2, frameWidth: 160, frameHeight: 120 };
/** Half a question, of the 108 that are right alone. */
const ROUNDING = 0.47;

let platform;
let dataset;
let descriptions;

beforeAll(async () => {
  const generating = generateProbes({ folder: scratch() });
  platform = await startEmbedded();
  const { dataset: path, descriptions: openEnded, videos } = await generating;
  descriptions = () => platform.api.createDataset({ path: openEnded, videos });
  dataset = (await platform.api.createDataset({ path, videos })).id;
});
afterAll(() => platform.stop());

// Unit tests hold the model to every curve. These two are the least alike, and one is not symmetric.
test.each(["lost-in-the-middle", "head-preference"])(
  "the planted %s curve comes back, and is called a calibration",
  async (curve) => {
    const server = await startCalibrationServer({ curve });
    onTestFinished(server.close);
    const { report } = await evaluate(platform.api, { dataset, server, settings });

    expect(report).toMatchObject({
      complete: true,
      items: 120,
      outcomes: { unparsed: 0, failed: 0 },
      provenance: { calibration: true },
      position: { pattern: curve, sMeta: expect.closeTo(90, 9) },
    });
    for (const [index, planted] of plantedCurve(curve, 10).entries()) {
      expect(Math.abs(report.position.relativeScores[index] - planted)).toBeLessThan(ROUNDING);
    }
  },
);

test("the planted curve shows in the score of descriptions, from a longer probe among clips and passages", async () => {
  const server = await startCalibrationServer({ curve: [100, 50, 75] });
  onTestFinished(server.close);
  const { report } = await evaluate(platform.api, {
    dataset: (await descriptions()).id,
    server,
    settings: { ...settings, context: "interleaved", positions: 3, probeFrames: 3, tokensPerFrame: 20 },
  });
  expect(report.position).toMatchObject({
    sMeta: expect.closeTo(90, 9),
    relativeScores: [100, 50, 75].map((score) => expect.closeTo(score, 9)),
  });
});

test("the planted grid comes back item by item, and its validation finds no leak", async () => {
  const server = await startCalibrationServer({ curve: "stable" });
  onTestFinished(server.close);
  const budgets = ["text", "1f", "2f", "4f"];
  const { evaluation, report } = await evaluate(platform.api, {
    dataset,
    server,
    settings: { protocol: "budget", budgets, optionProbabilities: true },
  });

  const planted = plantedGrid(planSuite(40, 0), budgets);
  const { trials } = await platform.api.listTrials({ id: evaluation.id, pageSize: 1000 });
  const scoreOf = (item, condition) => trials.find((one) => one.item === item && one.condition === condition).score;
  expect(planted.map(({ item }) => budgets.map((budget) => scoreOf(item, budget)))).toEqual(
    planted.map(({ scores }) => scores),
  );
  const count = (pattern) => planted.filter(({ scores }) => pattern.test(scores.join(""))).length;
  expect(report.budget.counts).toEqual({
    oracle: count(/1/),
    confused: count(/10/),
    overwritten: count(/^1.*0/),
    terminalRegressions: count(/1.*0$/),
  });

  // Only a model that knows the answer leads by 0.5 or more, and it leads by under 0.95.
  const marginAt = (threshold) =>
    report.budget.cascades.policies.find(({ name }) => name === `margin ≥ ${threshold} (1f) → 4f`);
  const isSure = (item) => {
    const { optionProbabilities } = trials.find((one) => one.item === item && one.condition === "1f");
    const [top, second] = Object.values(optionProbabilities).sort((a, b) => b - a);
    return top - second >= 0.5;
  };
  const sure = planted.filter(({ item }) => isSure(item));
  expect(sure.length).toBeGreaterThan(10);
  expect(marginAt(0.5)).toMatchObject({
    stopped: sure.length,
    correct: planted.filter(({ item, scores }) => isSure(item) || scores[3] === 1).length,
    paidFrames: expect.closeTo(5 - (4 * sure.length) / 120, 9),
  });
  expect(marginAt(0.99)).toMatchObject({ stopped: 0, correct: count(/1$/), paidFrames: 5, sharedFrames: 4 });

  const validation = await platform.api.getValidation({ id: evaluation.id });
  expect(validation).toMatchObject({ verdict: "not-detected", items: 120, leaks: { judged: 120, items: [] } });
  expect(validation.overall.conditions.map(({ accuracy }) => accuracy)).toEqual(
    report.budget.conditions.map(({ accuracy }) => expect.closeTo(accuracy, 9)),
  );
});
