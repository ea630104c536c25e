import { afterAll, beforeAll, expect, test } from "vitest";
import { startModelServer } from "../support/model-server.ts";
import { makeNumberedDataset } from "../support/numbered-dataset.ts";
import { evaluate, startEmbedded } from "../support/platform.ts";

let platform;
let server;
let dataset;

beforeAll(async () => {
  [platform, server] = await Promise.all([startEmbedded(), startModelServer()]);
  const { path, videos } = await makeNumberedDataset();
  dataset = (await platform.api.createDataset({ path, videos })).id;
});
afterAll(() => Promise.all([platform.stop(), server.close()]));

test("a checkpoint's replies are bought once, and another checkpoint's are bought anew", async () => {
  const first = await evaluate(platform.api, { dataset, server, checkpoint: "same" });
  expect(server.calls).toHaveLength(32);
  const again = await evaluate(platform.api, { dataset, server, checkpoint: "same" });
  expect(server.calls).toHaveLength(32);
  expect(again.report.position).toEqual(first.report.position);
  await evaluate(platform.api, { dataset, server, checkpoint: "other" });
  expect(server.calls).toHaveLength(64);
});
