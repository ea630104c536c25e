// FRAMEGAUGE_MODEL_API_KEY reaches the server that it was given for, and no other.

import { beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { scratch } from "../../../support/scratch.ts";
import { byContent, serverForTest } from "../../../support/stand-ins/model-server.ts";

const withKey = (key) => ({ env: { FRAMEGAUGE_MODEL_API_KEY: key } });
const keysSeenBy = ({ calls, checks, rechecks }) => [
  ...new Set([...calls, ...checks, ...rechecks].map(({ headers }) => headers.authorization)),
];

let files;
beforeAll(async () => {
  files = await makeNumberedDataset({ clips: 2, questions: 1 });
});

function runArgs({ url, model }, ...more) {
  const input = ["--dataset", files.path, "--videos", files.videos, "--protocol", "budget", "--budgets", "1f"];
  return ["run", ...input, "--endpoint", url, "--model", model, "--json", ...more];
}

test("a captioner on another server gets no key, unless it is given one", async () => {
  const [model, captioner, paid] = await Promise.all(
    ["text", "captioner", "paid"].map((model) => serverForTest({ model, answer: () => "A" })),
  );
  const place = ["--data-dir", scratch()];
  const through = (server) => ["--captioner", server.model, "--captioner-endpoint", server.url, ...place];
  const env = { FRAMEGAUGE_MODEL_API_KEY: "key-of-the-model", OTHER: "key-of-the-captioner" };

  expect((await runCli(runArgs(model, ...through(captioner)), { env })).code).toBe(0);
  expect((await runCli(runArgs(model, ...through(paid), "--captioner-api-key-env", "OTHER"), { env })).code).toBe(0);
  expect([model, captioner, paid].map(keysSeenBy)).toEqual([
    ["Bearer key-of-the-model"],
    [undefined],
    ["Bearer key-of-the-captioner"],
  ]);
});

test("`retry` does not send one server the key that was set for another", async () => {
  const failsOne = (call) => (askedIn(call.prompt).video === 0 ? { status: 400, body: "no" } : byContent(call));
  const server = await serverForTest({ answer: failsOne });
  const place = ["--data-dir", scratch()];
  const { stdout } = await runCli(runArgs(server, ...place), withKey("key-of-this-server"));
  const retry = (key) => runCli(["retry", JSON.parse(stdout).provenance.evaluation, ...place], withKey(key));

  await retry("key-of-another-server");
  expect(keysSeenBy(server)).toEqual(["Bearer key-of-this-server", undefined]);
  Object.assign(server, { answer: byContent, calls: [], checks: [], rechecks: [] });
  expect([(await retry("key-of-this-server")).code, keysSeenBy(server)]).toEqual([0, ["Bearer key-of-this-server"]]);
});

test("a resume on another endpoint sends each server its own key alone, and a redirect is not followed", async () => {
  const next = await serverForTest();
  const first = await serverForTest({
    answer: () => ({ status: 307, headers: { location: `${next.url}/chat/completions` }, body: "" }),
  });
  const place = ["--data-dir", scratch(), "--checkpoint", "moving"];
  expect((await runCli(runArgs(first, ...place), withKey("key-of-the-first"))).code).not.toBe(0);
  expect(keysSeenBy(next)).toEqual([]);

  expect((await runCli(runArgs(next, ...place), withKey("key-of-the-next"))).code).toBe(0);
  expect([first, next].map(keysSeenBy)).toEqual([["Bearer key-of-the-first"], ["Bearer key-of-the-next"]]);
});
