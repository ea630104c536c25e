import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { asResults, EXAMPLE, EXAMPLE_CURVE, simulate } from "../../../core/protocols/position/evidence/simulation.ts";
import { resolveSettings } from "../../../core/protocols/settings.ts";
import { renderReportPage } from "../../../views/reports/report-page.tsx";
import { PAPER_TOTALS, reportOf, trialsWith } from "../../support/data/paper-figures.ts";

function open(totals, more = {}) {
  const markup = renderReportPage(reportOf([], { kind: "totals", totals, ...more }));
  const { document } = parseHTML(markup);
  const all = (selector) => [...document.querySelectorAll(selector)];
  return { markup, all, texts: (selector) => all(selector).map((element) => element.textContent) };
}

test("shows the figures, the curve, the heat map and the tasks", () => {
  const { markup, all, texts } = open(PAPER_TOTALS, { provenance: { model: "m", settings: resolveSettings() } });
  expect(texts(".summary h2, .paper strong")).toEqual(["Insufficient data", "Lost in the middle."]);
  expect(texts(".figures .value")).toEqual(["64.85", "89.59", "12.40", "11.68", "115.86"]);
  const depths = all(".chart.wide circle").map((dot) => Number(dot.getAttribute("cy")));
  expect([depths.length, depths.indexOf(Math.min(...depths)), depths.indexOf(Math.max(...depths))]).toEqual([10, 0, 6]);
  expect(texts(".heat tbody tr:first-child > *").join(" ")).toBe("AP 96 84 83 76 76 75 79 81 83 86");
  expect(texts(".tasks tbody tr:first-child > *").join(" ")).toBe("AP 372 66.94 81.85 20.48 33.12 235.75 Volatile");
  expect(texts(".facts > *").join(" ")).toContain("frames per clip 6");
  expect(markup).not.toMatch(/calibration/i);
});

test("opens with the verdict, and draws the intervals and the noise band", () => {
  const results = asResults(simulate({ ...EXAMPLE, curve: EXAMPLE_CURVE }, 1));
  const { all, texts } = open([], { kind: "trials", results });
  expect(texts("header + section")[0]).toMatch(/Biased\s*Position matters/);
  const numbers = (selector, ...names) =>
    all(`.chart.wide ${selector}`).map((mark) => names.map((name) => Number(mark.getAttribute(name))));
  const dots = numbers("circle", "cy").flat();
  const intervals = numbers('[aria-description="95% intervals"] line', "y1", "y2");
  expect(intervals.map(([low, high], index) => high < dots[index] && dots[index] < low)).toEqual(dots.map(() => true));
  const [[top, height]] = numbers('[aria-description="Noise band"] rect', "y", "height");
  const outside = dots.flatMap((dot, index) => (dot < top || dot > top + height ? [String(index + 1)] : []));
  expect(outside).toContain("1");
  expect(texts(".findings .marked th").slice(0, outside.length)).toEqual(outside);
});

test("needs no script and no network", () => {
  const { markup, all } = open(PAPER_TOTALS);
  expect(all("script, link, [src], [href]")).toEqual([]);
  expect(markup).not.toMatch(/url\(|@import/);
});

test("a calibration says that it is one", () => {
  const { texts } = open(PAPER_TOTALS, { provenance: { calibration: true } });
  expect(texts("title")[0]).toMatch(/^Calibration/);
  expect(texts(".notice")[0]).toContain("a calibration, not a real model");
});

test("a user's text stays text", () => {
  const text = `</title><img src=x onerror="alert('&amp;')">`;
  const provenance = {
    model: text,
    dataset: text,
    files: [text],
    versions: { [text]: text },
    settings: { prompt: text },
  };
  const totals = PAPER_TOTALS.filter(({ task }) => task === "AP").map((total) => ({ ...total, task: text }));
  const { markup, texts } = open(totals, { provenance, warnings: [{ reason: "R", message: text }] });
  expect(markup).not.toContain("<img");
  expect(texts("h1, .notice li, .heat tbody th, .tasks tbody th")).toEqual([text, text, text, text]);
});

test("undefined figures are never numbers", () => {
  const zeroAlone = (isHit) =>
    PAPER_TOTALS.map((total) => (total.condition === "alone" && isHit(total) ? { ...total, correct: 0 } : total));
  const everyTask = open(zeroAlone(() => true));
  expect(everyTask.texts(".figures .value")).toEqual(["0.00", "n/a", "n/a", "n/a", "n/a"]);
  expect(everyTask.texts("h2")).toContain("Accuracy by position");
  expect(everyTask.markup).not.toContain("NaN");
  const oneTask = open(zeroAlone(({ task }) => task === "AP"));
  expect(oneTask.texts(".heat tbody tr:first-child td")).toEqual(["Undefined: the score alone is 0"]);
});

test("a report without a usable item says why", () => {
  const results = trialsWith([{ task: "T", condition: "1", items: 2, correct: 0 }]).map((trial) => ({
    ...trial,
    outcome: "failed",
    failure: "HTTP 503",
  }));
  const { texts } = open([], { kind: "trials", results });
  expect(texts(".notice")[0]).toMatch(/Incomplete: 2 items are left out.*HTTP 503/s);
  expect(texts("h2")).toContain("There are no figures");
});
