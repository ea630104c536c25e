import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { parquetReadObjects } from "hyparquet";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { renderReportPage } from "../../../../../views/reports/report-page.tsx";
import { renderReport } from "../../../../../views/reports/report-terminal.ts";
import { analyze } from "../../../../support/analyze.ts";
import { GRID, QWEN_MARKS, reasonsOf, reportOf, times, trialsOf } from "../../../../support/data/budget-grids.ts";
import { scratch } from "../../../../support/scratch.ts";

function twoModels() {
  const rows = (model, ...grid) =>
    trialsOf(...grid).map(({ item, condition, score }) => [model, item, condition, score]);
  const lines = [
    "model,item,condition,correct",
    ...rows("big", ["01110", "10111"], [...GRID, "128f"]),
    ...rows("small", ["011", "101"], GRID.slice(0, 3)),
  ];
  const folder = scratch();
  writeFileSync(join(folder, "results.csv"), lines.join("\n"));
  return (name = "results.csv") => join(folder, name);
}

test("--budgets chooses the grid, and a model that lacks some of it is told apart", async () => {
  const path = twoModels();
  const { reports, matchedGrids } = JSON.parse(
    (await analyze(path(), "--json", "--budgets", "text,16F@151k,32f")).stdout,
  );
  expect(reports.map(({ budget }) => budget.ladder)).toEqual(times(2, GRID.slice(0, 3)));
  expect(matchedGrids).toMatchObject([{ overlaps: [{ shared: 1 }] }]);

  const wider = JSON.parse((await analyze(path(), "--json", "--budgets", GRID.join(), "--max-loss", "2.5")).stdout);
  expect(wider.reports.map((report) => reasonsOf(report).includes("BUDGETS_ABSENT"))).toEqual([false, true]);
  expect(wider.reports[0].budget.cascades.maxLoss).toBe(2.5);
  expect(wider.matchedGrids).toBeUndefined();
  await expect(analyze(path(), "--budgets", "text,61f")).rejects.toMatchObject({ reason: "BUDGETS_INVALID" });
});

test("--export-labels writes each model's items as CSV or Parquet", async () => {
  const path = twoModels();
  for (const name of ["labels.csv", "labels.parquet"]) await analyze(path(), "--export-labels", path(name));
  const csv = parse(readFileSync(path("labels.csv")), { columns: true });
  expect(csv.map(({ trajectory }) => trajectory)).toEqual(["0>1>1>1>0", "1>0>1>1>1", "0>1>1", "1>0>1"]);
  const [first] = await parquetReadObjects({ file: new Uint8Array(readFileSync(path("labels.parquet"))).buffer });
  expect(first).toMatchObject({
    model: "big",
    class: "inverted-u",
    confused: true,
    overwritten: false,
    best_condition: "16f",
  });
});

test.each([
  ["marks", trialsOf(QWEN_MARKS, GRID, (number) => ({ task: number % 2 ? "<b>\u001b[31m" : "数数".repeat(30) })), 3],
  ["continuous scores", trialsOf(times(12, [0.1, 0.5, 0.4, 0.6], [0, 0.3, 0.2, 0.1])), 2],
  ["text alone", trialsOf(["1", "0"], ["text"]), 1],
  ["failures alone", trialsOf(["xxxx"]), 0],
  ["a tagged run alone", trialsOf(["1"], ["128f+input224"]), 0],
])("the views of %s fit, and keep users' text as text", (_, results, pictures) => {
  const report = reportOf(results);
  const page = renderReportPage(report);
  expect(page.split("<figure>").length - 1).toBe(pictures);
  expect(page).not.toMatch(/NaN|undefined|<b>/);
  for (const width of [40, 80]) {
    const view = renderReport(report, { color: false, width });
    expect(view).not.toMatch(/NaN|undefined|\[31m(?<=\p{Cc}.{4})/u);
    expect(Math.max(...view.split("\n").map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
  }
});
