import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DOMParser } from "linkedom";
import { beforeAll, expect, test } from "vitest";
import { compare } from "../../../core/comparison/compare.ts";
import { writeResults } from "../../../core/formats/results-writer.ts";
import { renderJunit } from "../../../views/reports/comparison-junit.ts";
import { renderMarkdown } from "../../../views/reports/comparison-markdown.ts";
import { renderComparison } from "../../../views/reports/comparison-terminal.ts";
import { runCli } from "../../support/cli.ts";
import { edited, sideOf } from "../../support/data/sides.ts";
import { scratch } from "../../support/scratch.ts";

const cwd = scratch();
const run = (...args) => runCli(["compare", ...args], { cwd });
const sides = {
  base: sideOf({ items: 180 }),
  noisy: sideOf({ items: 180, run: 1, curve: Array(10).fill(93) }),
  worse: sideOf({ items: 180, run: 1, curve: Array(10).fill(55) }),
  stopped: sideOf({ items: 180, provenance: { stopped: true } }),
  gap: edited(
    sideOf({ items: 180 }),
    ({ item, condition }) => item === "item-0" && condition === "3" && { outcome: "failed", score: undefined },
  ),
  reseeded: sideOf({ items: 180, provenance: { settings: { seed: 1 } } }),
};

beforeAll(async () => {
  for (const [name, { results, provenance }] of Object.entries(sides)) {
    writeFileSync(join(cwd, `${name}.csv`), await writeResults(results, provenance, "csv"));
  }
  writeFileSync(join(cwd, "bounds.yaml"), "rules:\n  - {metric: pMean, min: 80}\n");
  writeFileSync(join(cwd, "range.json"), '{"rules": [{"metric": "pRan"}]}');
  writeFileSync(join(cwd, "empty.yaml"), "");
  writeFileSync(join(cwd, "no-task.yaml"), "rules:\n  - metric: pMean\n    task:\n");
});

test.each([
  ["base.csv base.csv", 0, "Gate: pass."],
  ["base.csv noisy.csv", 11, "more items"],
  ["base.csv worse.csv --advisory", 0, "Gate: fail."],
  ["stopped.csv --gate bounds.yaml", 11, "The candidate was stopped"],
  ["base.csv reseeded.csv", 2, "The setting seed is 0 in the baseline, and 1 in the candidate."],
  ["base.csv reseeded.csv --common-part", 0, "Only the common part"],
  ["base.csv base.csv --gate range.json", 2, "no valid paired interval"],
  ["base.csv base.csv --gate empty.yaml", 2, "It has no rules."],
  ["base.csv base.csv --gate no-task.yaml", 2, "rules.0.task: is empty"],
  ["base.csv gap.csv", 3, "Gate: pass."],
  ["base.csv noisy.csv --junit ./base.csv", 2, "it is an input"],
])("compare %s exits with %i", async (args, code, text) => {
  const result = await run(...args.split(" "));
  expect((result.stdout + result.stderr).replaceAll("\n", " ")).toContain(text);
  expect(result.code).toBe(code);
});

test("a failed gate exits with 10, with one JSON document and both files, and starts no platform", async () => {
  const { code, stdout } = await run("base.csv", "worse.csv", "--json", "--junit", "ci/a.xml", "--markdown", "ci/a.md");
  const { gate, overall } = compare({ baseline: sides.base, candidate: sides.worse });
  expect(code).toBe(10);
  expect(JSON.parse(stdout)).toMatchObject({ gate, overall });
  expect(readFileSync(join(cwd, "ci/a.xml"), "utf8")).toContain('name="Mean accuracy"><failure ');
  expect(readFileSync(join(cwd, "ci/a.md"), "utf8")).toContain("| Mean accuracy | fail | +");
  expect(readdirSync(cwd)).not.toContain(".framegauge");
});

test("users' text stays text in the terminal, JUnit and Markdown", () => {
  const task = '<b>"x"</b>|]]>&`\n# [a](b) @team\u001b[2J\uffff';
  const renamed = (side) => ({
    ...edited(side, ({ item }) => ({ task, item: task + item })),
    provenance: { ...side.provenance, model: task },
  });
  const gate = { rules: [{ metric: "pMean", task }] };
  const comparison = compare({ baseline: renamed(sides.base), candidate: renamed(sides.worse), gate });
  const [terminal, junit, markdown] = [
    renderComparison(comparison, { color: false, width: 100 }),
    renderJunit(comparison),
    renderMarkdown(comparison),
  ];
  expect(terminal + junit + markdown).not.toMatch(/(?!\n)\p{Cc}/u);

  const elements = [...new DOMParser().parseFromString(junit, "text/xml").querySelectorAll("*")];
  expect(elements.map(({ tagName }) => tagName)).toEqual([
    "testsuites",
    "testsuite",
    "testcase",
    "failure",
    "system-out",
  ]);
  expect(junit).not.toMatch(/\uffff|\]\]>|&(?!#\d+;)/);

  expect(markdown.replace(/\\./g, "")).not.toMatch(/[<>`[\]]|@team|^# /m);
  for (const table of markdown.split("\n\n").filter((block) => block.startsWith("|"))) {
    const widths = table
      .trim()
      .split("\n")
      .map((row) => row.replace(/\\./g, "").split("|").length);
    expect(new Set(widths).size).toBe(1);
  }
});

test("JUnit shows an obstacle as an error, even when every check passes", () => {
  const gate = { rules: [{ metric: "pMean" }] };
  expect(renderJunit(compare({ baseline: sides.base, candidate: sides.stopped, gate }))).toContain(
    'tests="2" failures="0" errors="1"',
  );
});
