import { describe, expect, test } from "vitest";
import { range } from "../../../../core/base/collections.ts";
import { seededRandom } from "../../../../core/statistics/random.ts";
import {
  CONDITIONS,
  figuresToSixDecimals,
  PAPER_FIGURES,
  PAPER_TOTALS,
  reportOf,
  trialsWith,
} from "../../../support/data/paper-figures.ts";

const fromTotals = (totals) => reportOf([], { kind: "totals", totals });
const reasons = ({ warnings }) => warnings.map(({ reason }) => reason);
const table = ({ conditions = CONDITIONS, task = "T", correct = () => 3 } = {}) =>
  trialsWith(conditions.map((condition) => ({ task, condition, items: 4, correct: correct(condition) })));
const fail = (trial, failure) => ({ ...trial, outcome: "failed", score: undefined, failure });

describe("the authors' example", () => {
  test.each([
    ["totals", () => fromTotals(PAPER_TOTALS)],
    ["trials", () => reportOf(trialsWith(PAPER_TOTALS))],
  ])("gives their figures from %s", (_, build) => {
    const report = build();
    expect(figuresToSixDecimals(report)).toEqual(PAPER_FIGURES);
    expect(report).toMatchObject({ complete: true, stoppedEarly: false, items: 1177, itemsLeftOut: 0, warnings: [] });
    expect(report.position.positions).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    const counting = report.position.byTask.find(({ task }) => task === "CP");
    expect(counting.items).toBe(114);
    expect(counting.relativeScores[0]).toBeCloseTo((100 * 76) / 71, 9);
    expect(counting.pRan).toBeCloseTo((100 * (76 - 58)) / 71, 9);
  });

  test("gives one report from both, but for the evidence", () => {
    const figuresOf = ({ summary, position: { evidence, ...figures }, ...rest }) => ({ ...rest, figures });
    expect(figuresOf(fromTotals(PAPER_TOTALS.toReversed()))).toEqual(figuresOf(reportOf(trialsWith(PAPER_TOTALS))));
  });
});

test("the order of the rows changes no bit", () => {
  const random = seededRandom("order");
  const results = trialsWith(PAPER_TOTALS).map((trial) =>
    random.next() < 0.002 ? fail(trial, `fault ${random.below(9)}`) : { ...trial, score: random.next() },
  );
  const expected = JSON.stringify(reportOf(results));
  for (const _ of range(3)) expect(JSON.stringify(reportOf(random.shuffled(results)))).toBe(expected);
});

describe("gaps", () => {
  test("an item with a failed trial is left out of every condition", () => {
    const results = table().map((trial) =>
      trial.item === "T-3" && trial.condition === "4" ? fail(trial, "503") : trial,
    );
    const report = reportOf(results);
    expect(report).toMatchObject({ complete: false, items: 3, itemsLeftOut: 1, outcomes: { failed: 1, wrong: 10 } });
    expect(report.position).toMatchObject({ sMeta: 100, accuracies: Array(10).fill(100) });
    expect(report.warnings).toEqual([
      { reason: "TRIALS_FAILED", message: '1 trial failed: 1 × "503". In all, 1 item is left out of every condition.' },
    ]);
  });

  test("the commonest failures are named", () => {
    const failures = ["d", "b", "c", "b", "a", "b", "c", "e"];
    const results = table().map((trial, index) => (failures[index] ? fail(trial, failures[index]) : trial));
    expect(reportOf(results).warnings[0].message).toContain('3 × "b", 2 × "c", 1 × "a", 2 for other reasons');
  });

  test("planned trials that never came are missing", () => {
    const report = reportOf(table().slice(1), { items: ["T-0", "T-1", "T-2", "T-3", "T-4"], stoppedEarly: true });
    expect(report).toMatchObject({ complete: false, stoppedEarly: true, items: 3, itemsLeftOut: 2 });
    expect(report.warnings).toEqual([{ reason: "TRIALS_MISSING", message: expect.stringContaining("12 trials") }]);
  });

  test("without a usable item there are no figures", () => {
    const report = reportOf(table({ conditions: ["alone", "1"] }), { conditions: ["alone", "1", "2"] });
    const { evidence, ...figures } = report.position;
    expect(evidence.verdict).toBe("insufficient-data");
    expect(figures).toStrictEqual({ positions: [1, 2], accuracies: [], relativeScores: [], byTask: [] });
    expect(reasons(report)).toEqual(["TRIALS_MISSING", "NO_USABLE_ITEMS"]);
    expect(reportOf([])).toMatchObject({ complete: false, items: 0 });
  });

  test("totals that count fewer items at one position are scored on those, and are not complete", () => {
    const report = fromTotals(PAPER_TOTALS.with(0, { ...PAPER_TOTALS[0], items: 134 }));
    expect(report).toMatchObject({ complete: false, items: 1177, itemsLeftOut: 0 });
    expect(report.position.byTask.find(({ task }) => task === "OCR").accuracies[0]).toBe(100);
    expect(report.warnings).toEqual([{ reason: "TRIALS_MISSING", message: "51 trials have no result." }]);
  });

  test("a task whose totals lack a condition is left out", () => {
    const report = fromTotals(PAPER_TOTALS.slice(1));
    expect(report).toMatchObject({ complete: false, items: 992, itemsLeftOut: 185 });
    expect(report.position.byTask.map(({ task }) => task)).not.toContain("OCR");
  });
});

describe("undefined figures are absent, with a warning", () => {
  const neverAlone = table({ task: "Hard", correct: (condition) => (condition === "alone" ? 0 : 1) });

  test("when accuracy alone is 0", () => {
    const report = reportOf(neverAlone);
    expect(Object.keys(report.position)).toEqual([
      "positions",
      "accuracies",
      "relativeScores",
      "sMeta",
      "byTask",
      "evidence",
    ]);
    expect(report.position).toMatchObject({ sMeta: 0, relativeScores: [] });
    expect(reasons(report)).toEqual(["ALONE_ACCURACY_ZERO"]);
  });

  test("when it is 0 for one task", () => {
    const report = reportOf([...neverAlone, ...table()]);
    expect(report.position.pMean).toBeCloseTo(400 / 3, 9);
    expect(report.position.byTask.map(({ pMean }) => pMean)).toEqual([undefined, 100]);
    expect(report.warnings).toEqual([{ reason: "TASK_ALONE_ACCURACY_ZERO", message: expect.stringContaining("Hard") }]);
  });

  test.each([
    [["1", "2"], "sMeta", "NO_ALONE_CONDITION"],
    [["alone"], "pMean", "NO_POSITIONS"],
    [["alone", "1", "2", "3"], "pattern", "TOO_FEW_POSITIONS"],
  ])("conditions %j have no %s", (conditions, figure, reason) => {
    const report = reportOf(table({ conditions }));
    expect(report.position).not.toHaveProperty(figure);
    expect(reasons(report)).toEqual([reason]);
  });
});

test("a pattern away from ten positions comes with a warning", () => {
  const report = reportOf(table({ conditions: ["alone", "1", "2", "3", "4"] }));
  expect(report.position.pattern).toBe("stable");
  expect(reasons(report)).toEqual(["PATTERN_THRESHOLDS"]);
  expect(report.warnings[0].message).toContain("these results have positions 1 to 4.");
});

test("many replies without an answer are pointed out", () => {
  const warningsWith = (outcome, count) =>
    reportOf(table().map((trial, index) => (index < count ? { ...trial, outcome, score: 0 } : trial))).warnings;
  expect(warningsWith("unparsed", 2)).toEqual([]);
  expect(warningsWith("unparsed", 3)[0].message).toMatch(/3 of 44 replies \(3 unparsed\).*not correct\.$/);
  expect(warningsWith("truncated", 3)[0].message).toContain("--max-tokens");
});

test.each([
  [table({ conditions: ["alone", "16f", "0", "01"] }), {}, 'the results have "0", "01", "16f"'],
  [[...table(), table()[0]], {}, 'Item "T-0" has more than one result under condition "1"'],
  [table().with(0, { ...table()[0], task: "U" }), {}, 'Item "T-0" is in several tasks'],
  [table(), { conditions: ["alone", "1"] }, 'not planned under condition "2"'],
  [table(), { items: ["T-0"] }, 'Item "T-1" has results, but was not planned'],
])("rows that make no table are refused (%#)", (results, planned, message) => {
  const refusal = expect.objectContaining({ code: "invalid", message: expect.stringContaining(message) });
  expect(() => reportOf(results, planned)).toThrow(refusal);
});
