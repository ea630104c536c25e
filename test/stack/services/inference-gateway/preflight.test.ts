import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { faults, simulatedServer } from "../../../support/stand-ins/simulated-server.ts";

let platform;
let api;
let dataset;

beforeAll(async () => {
  platform = await startEmbedded();
  ({ api } = platform);
  const { path, videos } = await makeNumberedDataset({ clips: 3, questions: 1 });
  dataset = (await api.createDataset({ path, videos })).id;
});
afterAll(() => platform.stop());

async function skipping(server, settings) {
  const names = { model: server.model, checkpoint: `skipping-${settings.delivery}` };
  await api.createCheckpoint({ model: names.model, name: names.checkpoint, serving: { endpoints: [server.url] } });
  return ended(api, await api.createEvaluation({ ...names, dataset, settings, skipPreflight: true }));
}

test("a fault of one replica stops the evaluation before any trial, and names that replica", async () => {
  const [sound, lossy] = [await simulatedServer(), await simulatedServer({ alter: faults.keepsLastMedia(4) })];
  const serving = { endpoints: [sound.url, lossy.url] };
  const { state, failure } = await ended(api, await startEvaluation(api, { dataset, server: sound, serving }));
  expect({ state, reason: failure.reason }).toEqual({ state: "failed", reason: "FRAMES_DROPPED" });
  expect(failure.message).toContain(`${lossy.url}: The server keeps no more than about 4 of the 6 frames`);
  expect([...sound.calls, ...lossy.calls]).toEqual([]);
});

test("a warning reaches the report, and frames that are dropped after preflight fail their trials", async () => {
  const server = await simulatedServer({ model: () => "A" });
  const answer = server.answer;
  server.answer = (call) => {
    server.behaviour.alter = faults.keepsLastMedia(4);
    return answer(call);
  };
  const { report } = await evaluate(api, { dataset, server });
  expect(report.warnings.map(({ reason }) => reason)).toContain("PICTURES_MISREAD");
  const { correct, wrong, failed } = report.outcomes;
  expect({ alone: correct + wrong, failed }).toEqual({ alone: 3, failed: 9 });
});

test("without preflight nothing is asked, but what the profile knows still holds", async () => {
  const server = await simulatedServer();
  const refused = await skipping(server, { ...SMALL, delivery: "frame-lists" });
  expect(refused).toMatchObject({ state: "failed", failure: { reason: "DELIVERY_UNSUPPORTED" } });
  expect(await skipping(server, { ...SMALL, delivery: "images" })).toMatchObject({ state: "completed" });
  expect(server.checks).toEqual([]);
});

test("doctor runs on a server too", async () => {
  const server = await simulatedServer();
  const flags = ["--endpoint", server.url, "--model", server.model, "--frame-size", "32x24", "--positions", 2];
  const { code, stdout } = await runCli(["doctor", ...flags, "--server", platform.url, "--json"]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    healthy: true,
    largestTrial: { frames: 12 },
    endpoints: [{ endpoint: server.url, faults: [], warnings: [], tokensPerFrame: 100 }],
  });
});
