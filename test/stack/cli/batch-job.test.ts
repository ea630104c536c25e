// `run` as a scheduler would start it. Where the data folder plays no part, it uses a server, which is quicker.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startCli } from "../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../support/data/numbered-dataset.ts";
import { startEmbedded } from "../../support/platform.ts";
import { scratch } from "../../support/scratch.ts";
import { startModelServer } from "../../support/stand-ins/model-server.ts";

const cwd = scratch();
const frames = join(cwd, "frames");
const right = ({ prompt }) => askedIn(prompt).truth;

let files;
let server;
let platform;
let firstJobs;

function startJob(flags, { url } = server, dataDir = undefined) {
  const input = ["--dataset", files.path, "--videos", files.videos, "--endpoint", url, "--model", "scripted"];
  const small = "--positions 3 --frames-per-clip 2 --frame-size 64x48 --json";
  const place = dataDir ? ["--data-dir", dataDir, "--frames-dir", frames] : ["--server", platform.url];
  return startCli(["run", ...input, ...place, ...`${small} ${flags}`.split(" ")], { cwd });
}

/** A file that is written again gets a new inode. Its time tells nothing, since reusing it renews that. */
function storedFrames() {
  const stats = readdirSync(frames, { recursive: true }).map((name) => [name, statSync(join(frames, name))]);
  return Object.fromEntries(stats.map(([name, { ino }]) => [name, ino]));
}

beforeAll(async () => {
  [files, server] = await Promise.all([makeNumberedDataset({ clips: 10 }), startModelServer({ answer: right })]);
  platform = await startEmbedded();
  // Both wait for one server, so they set off on the empty frame folder together.
  const down = await startModelServer();
  await down.close();
  const jobs = ["a", "b"].map((name) => startJob(`--wait-for-endpoint 170 --export ${name}.csv`, down, scratch()));
  await vi.waitFor(() => expect(jobs.every(({ output }) => output.stderr.includes("Not yet: "))).toBe(true), {
    timeout: 170_000,
  });
  const late = await startModelServer({ answer: right, port: Number(new URL(down.url).port) });
  firstJobs = { results: await Promise.all(jobs.map(({ done }) => done)), calls: late.calls };
  await late.close();
});
afterAll(() => Promise.all([server.close(), platform.stop()]));

test("two jobs wait for their server, and then fill one frame folder at the same time", () => {
  for (const { code, stdout, stderr } of firstJobs.results) {
    expect(stderr).toMatch(/Waiting up to 170 s.*Not yet: .*The model server is up/s);
    expect(JSON.parse(stdout)).toMatchObject({ complete: true, outcomes: { correct: 80 } });
    expect(code).toBe(0);
  }
  expect(firstJobs.calls).toHaveLength(160);
  expect(new Set(firstJobs.calls.map(({ fingerprint }) => fingerprint)).size).toBe(80);
  expect(Object.keys(storedFrames()).filter((name) => name.endsWith(".partial"))).toEqual([]);
});

test("a later job extracts nothing, and prints the report with its comparison", async () => {
  const [before, dataDir] = [storedFrames(), scratch()];
  writeFileSync(join(cwd, "ten-clips.yaml"), "rules: [{metric: meanAccuracy, tolerance: 30}]");
  const { code, stdout } = await startJob("--baseline a.csv --gate ten-clips.yaml --junit gate.xml", server, dataDir)
    .done;
  expect(JSON.parse(stdout)).toMatchObject({
    schemaVersion: 1,
    position: { pMean: 100 },
    comparison: { gate: { verdict: "pass" } },
  });
  expect(code).toBe(0);
  expect(readFileSync(join(cwd, "gate.xml"), "utf8")).toContain('failures="0" errors="0"');
  expect(Object.keys(before).length).toBeGreaterThan(20);
  expect(storedFrames()).toEqual(before);
  expect(existsSync(join(dataDir, "blobs"))).toBe(false);
});

test.each([
  [11, right],
  [10, (call) => (call.images.length > 2 ? "D" : right(call))],
])("exit code %i wins over failed trials", async (expected, answer) => {
  server.answer = (call) => (askedIn(call.prompt).item === "q0-0" ? { status: 400, body: "No." } : answer(call));
  const { code, stdout } = await startJob("--baseline a.csv --max-attempts 1").done;
  expect(JSON.parse(stdout).outcomes.failed).toBe(4);
  expect(code).toBe(expected);
});

test.each([
  ["--baseline a.csv --seed 3", "The setting seed is 0 in the baseline, and 3 in the candidate."],
  ["--baseline bare.csv", "Only the candidate has 19 items"],
  ["--gate task.yaml", 'no compared item is of the task "OCR"'],
])("%s is refused before any wait or call", async (flags, why) => {
  writeFileSync(join(cwd, "bare.csv"), "item,condition,correct\nq0-0,alone,1\n");
  writeFileSync(join(cwd, "task.yaml"), "rules: [{metric: pMean, min: 90, task: OCR}]");
  const calls = server.calls.length;
  const { code, stdout, stderr } = await startJob(`${flags} --wait-for-endpoint 170`).done;
  expect(stderr).toContain(why);
  expect(stderr).not.toContain("Waiting");
  expect({ code, stdout, calls: server.calls.length }).toEqual({ code: 2, stdout: "", calls });
});

test("the wait ends at its deadline, and at once for a fault that time will not fix", async () => {
  const other = await startModelServer({ model: "other" });
  expect(await startJob("--wait-for-endpoint 170", other).done).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("does not serve"),
  });
  await other.close();
  expect(await startJob("--wait-for-endpoint 1", other).done).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("did not come up in 1 s"),
  });
});
