import { stripVTControlCharacters } from "node:util";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { range } from "../../../core/base/collections.ts";
import { renderReport } from "../../../views/reports/report-terminal.ts";
import { printable } from "../../../views/terminal/text.ts";
import { PAPER_TOTALS, reportOf, trialsWith } from "../../support/data/paper-figures.ts";

const plain = { color: false, width: 100 };
const example = reportOf(trialsWith(PAPER_TOTALS));

function reportWith(correct, { task = "T", alone = 10, ...more } = {}) {
  const totals = [alone, ...correct].map((count, index) => ({
    task,
    condition: index === 0 ? "alone" : String(index),
    items: 10,
    correct: count,
  }));
  return reportOf(trialsWith(totals), { totals, ...more });
}

test("shows the figures, the tasks and the outcomes", () => {
  const view = renderReport(example, plain);
  expect(view).toMatch(/P_mean +89\.59/);
  expect(view).toMatch(/CP +114 +62\.28 +89\.01 +25\.35 +44\.36 +267\.44 +Volatile/);
  expect(view).toContain("Lost in the middle. The score dips");
  expect(view).toContain("7,646 correct, 5,301 wrong, 0 unparsed");
  expect(view).not.toMatch(/calibration|incomplete/i);
});

test("opens with the verdict, and draws the evidence", () => {
  const view = renderReport(example, plain);
  expect(view.split("\n\n")[1]).toMatch(/^Biased\. Position matters \(p < 0\.001\): RS is 86\.3 at position 7/);
  expect(view).toMatch(/P_ran +12\.40 +noise: \d/);
  expect(view).toMatch(/P_mean +89\.59 +95%: 87\.4 to 91\.8/);
  expect(view).toMatch(/◆·.*░│░/s);
  expect(view).toMatch(/Better than average: positions? 1[\d, ]*\. Worse than average: positions 6, 7\./);
});

test("draws each point at its level, above its position", () => {
  const lines = renderReport(reportWith([10, 5, 0], { kind: "totals" }), plain).split("\n");
  const line = (start) => lines.find((text) => text.trimStart().startsWith(start));
  const dots = ["100 ┤", "50 ┤", "0 ┤"].map((level) => line(level).search(/[●◆]/));
  expect(dots).toEqual(["1", "2", "3"].map((position) => line("pos").indexOf(position)));
});

test.each([40, 60, 80, 120])("fits %i columns, with any number of positions and long names", (width) => {
  for (const positions of [1, 10, 100]) {
    const correct = range(positions).map((index) => index % 11);
    const view = renderReport(reportWith(correct, { task: "長い名前 ".repeat(20) }), { color: true, width });
    expect(Math.max(...view.split("\n").map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
  }
});

test("colour adds nothing but colour", () => {
  const coloured = renderReport(example, { ...plain, color: true });
  expect(coloured).toContain("\u001b[");
  expect(stripVTControlCharacters(coloured)).toBe(renderReport(example, plain));
});

test("a calibration says that it is one", () => {
  const view = renderReport(reportWith([5], { provenance: { calibration: true } }), plain);
  expect(view).toMatch(/^Calibration: .*a calibration, not a real model/s);
});

test("an arch is not described as a dip", () => {
  expect(renderReport(reportWith([2, 8, 8, 2]), plain)).toContain("the middle scores higher");
});

test("undefined figures are never numbers", () => {
  const view = renderReport(reportWith([5, 5], { alone: 0 }), plain);
  expect(view).toContain("Accuracy by position");
  expect(view).toMatch(/P_mean +n\/a/);
  expect(view).not.toMatch(/NaN|undefined/);
  expect(renderReport(reportOf([]), plain)).toMatch(/Incomplete.*There are no figures/s);
});

test("a user's text cannot drive the terminal", () => {
  const text = "a\u001b[2J\r\n\u009b\u202eé";
  expect(printable(text)).toBe("a\\u001b[2J \\u009b\\u202eé");
  const view = renderReport(reportWith([5], { task: text, provenance: { model: text, dataset: text } }), plain);
  expect(view.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});
