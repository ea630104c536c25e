import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PATTERN_NAMES, plantedCurve } from "../../calibration/curves.ts";
import { generateProbes } from "../../calibration/generate.ts";
import { startCalibrationServer } from "../../calibration/server.ts";
import { evaluate, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";

const settings = { framesPerClip: 2, frameWidth: 160, frameHeight: 120 };
/** Half a question, of the 108 that are right alone. */
const ROUNDING = 0.47;

let platform;
let dataset;

beforeAll(async () => {
  const generating = generateProbes({ folder: scratch() });
  platform = await startEmbedded();
  const { dataset: path, videos } = await generating;
  dataset = (await platform.api.createDataset({ path, videos })).id;
});
afterAll(() => platform.stop());

test.each(PATTERN_NAMES)("the planted %s curve comes back, and is called a calibration", async (curve) => {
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
});
