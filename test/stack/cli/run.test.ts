// The commands as a user runs them. Each start of an embedded platform takes seconds, so a test tells a whole story.
import { copyFile, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { runCli, startCli } from "../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../support/data/numbered-dataset.ts";
import { scratch } from "../../support/scratch.ts";
import { byContent, holdAfter, serverForTest, startModelServer } from "../../support/stand-ins/model-server.ts";
import { until } from "../../support/until.ts";

const SMALL = ["--positions", 3, "--frames-per-clip", 2, "--frame-size", "64x48"];

let files;

beforeAll(async () => {
  files = await makeNumberedDataset();
});

function runArgs({ url, model }, ...more) {
  const dataset = ["--dataset", files.path, "--videos", files.videos];
  return ["run", ...dataset, "--endpoint", url, "--model", model, ...SMALL, ...more];
}

/** Starts a command that the test is to end. */
function startForTest(args) {
  const started = startCli(args);
  onTestFinished(() => void started.child.kill("SIGKILL"));
  return started;
}

async function jsonOf(args, options) {
  const { code, stdout, stderr } = await runCli([...args, "--json"], options);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const figuresOf = ({ provenance: _provenance, ...figures }) => figures;

describe("in a data folder", () => {
  test("a killed run keeps others out, rests while they run, and then repeats only the calls in flight", async () => {
    const [server, other] = await Promise.all([serverForTest(), serverForTest()]);
    const place = ["--data-dir", scratch()];
    const args = runArgs(server, "--concurrency", 3, ...place);
    const release = holdAfter(server, 13);
    const killed = startForTest(args);
    await until(() => server.calls.length === 16);
    const second = await runCli(runArgs(other, ...place));
    expect([second.code, second.stderr]).toEqual([2, expect.stringContaining(`in use by process ${killed.child.pid}`)]);
    killed.child.kill("SIGKILL");
    await killed.done;
    release();

    const uninterrupted = await jsonOf(runArgs(other, ...place));
    expect([server.calls.length, other.calls.length]).toEqual([16, 32]);

    expect(figuresOf(await jsonOf(args))).toEqual(figuresOf(uninterrupted));
    const asked = server.calls.map(({ fingerprint }) => fingerprint);
    expect(asked).toHaveLength(35);
    expect(asked.filter((one, index) => asked.includes(one, index + 1))).toEqual(asked.slice(13, 16));
  });

  test("a run that is interrupted at its last reply is resumed, and not run afresh", async () => {
    const server = await serverForTest();
    const args = runArgs(server, "--data-dir", scratch());
    const release = holdAfter(server, 31);
    const { child, output, done } = startForTest(args);
    await until(() => server.calls.length === 32);
    child.kill("SIGINT");
    await until(() => output.stderr.includes("Repeat the command"));
    release();
    expect(await done).toMatchObject({ code: 130, stdout: "" });

    expect(await jsonOf(args)).toMatchObject({ complete: true });
    // A slow machine may have given up on the last call.
    expect(server.calls.length).toBeLessThanOrEqual(33);
  });

  test("all problems of the input come at once, with file and row, before any model call", async () => {
    const [server, gone] = await Promise.all([serverForTest(), startModelServer()]);
    await gone.close();
    const folder = scratch();
    await copyFile(join(files.videos, "v0.mp4"), join(folder, "v0.mp4"));
    await writeFile(join(folder, "noise.mp4"), "no video");
    const changes = [{}, { answer: "E" }, { video: "gone.mp4" }, { video: "noise.mp4" }];
    const rows = changes.map((change, id) => JSON.stringify({ ...files.rows[0], id, ...change }));
    const path = join(folder, "broken.jsonl");
    await writeFile(path, [...rows, '{"id": "cut'].join("\n"));

    const broken = ["--dataset", path, "--videos", folder, "--endpoint", gone.url, "--model", "unknown"];
    const { code, stdout, stderr, cwd } = await runCli(runArgs(server, ...broken, "--json", "--data-dir", scratch()));
    expect([code, stdout, server.calls, await readdir(cwd)]).toEqual([2, "", [], []]);
    expect(stderr.match(/(?<=^ {2}).*/gm).map((line) => line.replace(path, "FILE"))).toEqual(
      [
        /^FILE, row 2, answer: .*not among the options/,
        /^FILE, row 3: video "gone.mp4"/,
        /^FILE, row 4: video "noise.mp4"/,
        /^FILE, row 5: /,
        `${server.url} does not serve the model "unknown"; it serves`,
        `${gone.url} cannot be reached`,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });
});

describe("with `serve`", () => {
  let serve;
  let place;

  beforeAll(async () => {
    serve = startCli(["serve", "--port", 0, "--data-dir", scratch()]);
    place = ["--server", await until(() => /REST: (\S+)/.exec(serve.output.stdout)?.[1])];
  });
  afterAll(async () => {
    serve.child.kill("SIGTERM");
    expect((await serve.done).code).toBe(0);
  });

  test("a finished run is run afresh, unless --checkpoint names its weights", async () => {
    const server = await serverForTest();
    const calls = [];
    for (const more of [[], [], ["--checkpoint", "named"], ["--checkpoint", "named"]]) {
      expect(await jsonOf(runArgs(server, "--limit-clips", 1, ...place, ...more))).toMatchObject({ items: 2 });
      calls.push(server.calls.splice(0).length);
    }
    expect(calls).toEqual([8, 8, 8, 0]);
  });

  test("--dry-run counts the cost and calls no model", async () => {
    const server = await serverForTest();
    const estimate = await jsonOf(runArgs(server, "--dry-run", ...place));
    expect(estimate).toMatchObject({ items: 8, clips: 4, trials: 32, framesSent: 160, largestTrial: { frames: 6 } });
    expect(server.calls).toEqual([]);
  });

  test("a run shows its curve and writes its files, and `analyze` gives its figures from the export", async () => {
    const { code, stdout, stderr, cwd } = await runCli(runArgs(await serverForTest(), ...place));
    expect([code, stdout, stderr]).toEqual([0, expect.stringContaining("P_mean"), expect.stringContaining("32/32")]);
    const [table, page] = (await readdir(join(cwd, "framegauge-reports"))).sort();
    const id = page.replace(".html", "");
    expect(await readFile(join(cwd, "framegauge-reports", page), "utf8")).toMatch(/^<!doctype html>.*<svg/is);

    const report = await jsonOf(["report", id, ...place]);
    const { reports } = await jsonOf(["analyze", join(cwd, "framegauge-reports", table)]);
    expect(reports).toMatchObject([{ position: report.position, outcomes: report.outcomes }]);
  });

  test("failed trials give exit code 3, and the command that is printed runs those alone", async () => {
    const answer = (call) => (askedIn(call.prompt).item === "q0-0" ? { status: 503, body: "" } : byContent(call));
    const server = await serverForTest({ answer });
    const { code, stdout, stderr } = await runCli(runArgs(server, "--max-attempts", 1, "--json", ...place));
    expect([code, JSON.parse(stdout).outcomes.failed]).toEqual([3, 4]);

    server.answer = byContent;
    expect(await jsonOf(/framegauge (retry .*)/.exec(stderr)[1].split(" "))).toMatchObject({ complete: true });
    expect(server.calls).toHaveLength(36);
  });

  test("`list` shows a running evaluation, and `cancel` ends it and its run", async () => {
    const server = await serverForTest();
    holdAfter(server, 0);
    const running = startForTest(runArgs(server, "--json", ...place));
    await until(() => server.inFlight > 0);
    const [, id] = /^(\S+) .* running +0\/32 +scripted/.exec((await runCli(["list", ...place])).stdout);
    expect(await runCli(["cancel", id, ...place])).toMatchObject({ code: 0 });
    const { code, stdout } = await running.done;
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { complete: false, stoppedEarly: true }]);
  });

  test("bad usage gives exit code 2, and a server that is away 1", async () => {
    const server = await startModelServer();
    await server.close();
    const commands = [
      ["run"],
      runArgs(server, "--positions", 1),
      runArgs(server, "--html", join(files.path, "under-a-file/report.html")),
      ["report", "none", ...place],
      ["list", "--server", server.url],
    ];
    const results = await Promise.all(commands.map((args) => runCli(args)));
    expect(results.map(({ code }) => code)).toEqual([2, 2, 2, 2, 1]);
    expect(results[2].stderr).toContain("Cannot write");
  });
});
