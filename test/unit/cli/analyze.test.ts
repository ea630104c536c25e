import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analyze } from "../../support/analyze.ts";
import {
  CONDITIONS,
  figuresToSixDecimals,
  PAPER_FIGURES,
  PAPER_TOTALS,
  trialsWith,
} from "../../support/data/paper-figures.ts";
import { scratch } from "../../support/scratch.ts";

async function reportsOf(...args) {
  return JSON.parse((await analyze(...args, "--json")).stdout).reports;
}

function file(name, ...lines) {
  const path = join(scratch(), name);
  writeFileSync(path, `${lines.join("\n")}\n`);
  return path;
}

const twoModels = () =>
  file("r.csv", "model,item,condition,correct", "a,q,alone,1", "a,q,1,1", "b,q,alone,1", "b,q,1,0");

test("a folder of totals gives the authors' figures", async () => {
  const folder = scratch();
  for (const [index, condition] of CONDITIONS.entries()) {
    const tasks = PAPER_TOTALS.filter((total) => total.condition === condition).map(({ task, items, correct }) => [
      task,
      { yes_count: correct, no_count: items - correct },
    ]);
    writeFileSync(join(folder, `10-${String(index).padStart(2, "0")}.json`), JSON.stringify(Object.fromEntries(tasks)));
  }
  writeFileSync(join(folder, "notes.txt"), "not results");
  mkdirSync(join(folder, "older.json"));
  expect((await reportsOf(folder)).map(figuresToSixDecimals)).toEqual([PAPER_FIGURES]);
  expect(await analyze(folder)).toEqual({
    stdout: expect.stringContaining("Lost in the middle"),
    stderr: "",
    exitCode: 0,
  });
});

test("a table of trials gives the authors' figures", async () => {
  const rows = trialsWith(PAPER_TOTALS).map(({ item, condition, task, score }) =>
    [item, condition, task, score].join(),
  );
  const reports = await reportsOf(file("r.csv", "item,condition,task,correct", ...rows));
  expect(reports.map(figuresToSixDecimals)).toEqual([PAPER_FIGURES]);
});

test("a condition may be named before a path, and a path may hold =", async () => {
  const [alone, first] = [file("lr=1.csv", "item,correct", "q,1"), file("b.csv", "item,correct", "q,0")];
  expect(await reportsOf(`alone=${alone}`, `1=${first}`)).toMatchObject([{ position: { relativeScores: [0] } }]);
  const whole = file("lr=1.csv", "item,condition,correct", "q,alone,1", "q,1,1");
  expect(await reportsOf(whole)).toMatchObject([{ position: { relativeScores: [100] } }]);
});

test("--where keeps the rows that match", async () => {
  expect(await reportsOf(twoModels(), "--where", "model=b")).toMatchObject([{ provenance: { model: "b" } }]);
  await expect(analyze(twoModels(), "--where", "model")).rejects.toThrow("NAME=VALUE");
  await expect(analyze(twoModels(), "--where", "model=a", "--where", "model=b")).rejects.toThrow("each name once");
});

test("--html writes one page, or numbered pages", async () => {
  const folder = join(scratch(), "new");
  await analyze(twoModels(), "--html", join(folder, "all.html"));
  await analyze(twoModels(), "--where", "model=a", "--html", join(folder, "one.html"));
  expect(readdirSync(folder).sort()).toEqual(["all-1.html", "all-2.html", "one.html"]);
  expect(readFileSync(join(folder, "all-2.html"), "utf8")).toContain("<h1>b</h1>");
});

test("--html never replaces the results, and says why a page cannot be written", async () => {
  const results = twoModels();
  const before = readFileSync(results, "utf8");
  for (const page of [results, scratch()]) {
    const run = analyze(results, "--where", "model=a", "--html", page);
    await expect(run).rejects.toMatchObject({ code: "invalid", reason: "OUTPUT_UNWRITABLE" });
  }
  expect(readFileSync(results, "utf8")).toBe(before);
});

test("failed trials give a warning on stderr and exit code 3", async () => {
  const rows = ["p,alone,1,correct", "p,1,1,correct", "q,alone,1,correct", "q,1,,failed"];
  const { stdout, stderr, exitCode } = await analyze(
    file("r.csv", "item,condition,correct,outcome", ...rows),
    "--json",
  );
  expect(JSON.parse(stdout).reports).toMatchObject([{ complete: false, items: 1, itemsLeftOut: 1 }]);
  expect(stderr).toContain("Warning: 1 trial failed");
  expect(exitCode).toBe(3);
});

test("every missing path is named at once", async () => {
  const missing = ["a.csv", "b.csv"].map((name) => join(scratch(), name));
  await expect(analyze(missing[0], twoModels(), `1=${missing[1]}`)).rejects.toMatchObject({
    code: "invalid",
    problems: missing.map((path) => ({ file: path, message: "There is no such file or folder." })),
  });
});
