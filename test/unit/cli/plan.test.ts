import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeResults } from "../../../core/formats/results-writer.ts";
import { asResults, EXAMPLE, simulate } from "../../../core/protocols/position/evidence/simulation.ts";
import { runCli } from "../../support/cli.ts";
import { scratch } from "../../support/scratch.ts";

async function resultsFile(changes) {
  const path = join(scratch(), "results.csv");
  const results = asResults(simulate({ ...EXAMPLE, curve: [100, 100, 100], ...changes }, 1));
  await writeFile(path, await writeResults(results, { files: [], versions: {}, calibration: false }, "csv"));
  return path;
}

test("says how many items a dip needs, and checks that by simulation", async () => {
  const { stdout, code } = await runCli(["plan", "--dip", 12, "--positions", 2]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/dip of 12 points of RS at one position 4 times in 5, use about 1\d\d items/);
  expect(stdout).toMatch(/In 300 simulated runs of that size, it was found [78]\d% of the time/);
});

test("takes from earlier results what the flags leave open", async () => {
  const file = await resultsFile({ disagreement: 20 });
  const { stdout } = await runCli(["plan", "--dip", 20, "--accuracy", 70, file, "--json"]);
  const { assumptions, items, requests } = JSON.parse(stdout);
  expect(assumptions).toMatchObject({ positions: 3, accuracy: 70, taskSizes: expect.arrayContaining([372, 102]) });
  expect(Math.abs(assumptions.disagreement - 20)).toBeLessThan(3);
  expect(requests).toBe(4 * items);
});

test.each([
  [["--dip", "deep"], "Give a number from 0.1 to 100"],
  [["--dip", 0.1], "more than 100,000 items"],
  [["--dip", 5, "--accuracy", 99], "cannot disagree on more than 2.0%"],
  [["--dip", 5, "--positions", 2, "--shape", "middle"], "Two positions have no middle"],
])("refuses %j", async (args, message) => {
  expect(await runCli(["plan", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("refuses results that hold no evidence", async () => {
  const { code, stderr } = await runCli(["plan", "--dip", 5, await resultsFile({ items: 12 })]);
  expect(code).toBe(2);
  expect(stderr).toContain("cannot be used for a plan");
});
