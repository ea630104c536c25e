import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { range } from "../../../../../../core/base/collections.ts";
import { flipTest } from "../../../../../../core/protocols/position/evidence/flip-test.ts";
import {
  asResults,
  EXAMPLE,
  EXAMPLE_CURVE,
  simulate,
} from "../../../../../../core/protocols/position/evidence/simulation.ts";
import { adjustPValues } from "../../../../../../core/statistics/false-discovery.ts";
import { seededRandom } from "../../../../../../core/statistics/random.ts";
import { decode, encode } from "../../../../../../protos/codec.ts";
import { PAPER_TOTALS, reportOf } from "../../../../../support/data/paper-figures.ts";

const OPTIONS = ["Cup", "Hat", "Key", "Map"];
const simulated = (changes, seed = 1) => asResults(simulate({ ...EXAMPLE, ...changes }, seed));
const evidenceOf = (results) => reportOf(results).position.evidence;
const scored = (score) => ({ score, outcome: score >= 0.5 ? "correct" : "wrong" });

/** Items of a clip each, alone and at three positions. */
function table(items, trialOf) {
  return range(items).flatMap((index) =>
    ["alone", "1", "2", "3"].map((condition) => ({
      item: `q${index}`,
      clip: `v${index}`,
      task: "T",
      condition,
      ...trialOf(index, condition),
    })),
  );
}

describe("the verdict", () => {
  test("is biased for the example curve, with the truth in the intervals and P_ran over the noise", () => {
    const { summary, position } = reportOf(simulated({ curve: EXAMPLE_CURVE }));
    const { evidence } = position;
    expect(evidence).toMatchObject({ verdict: "biased", pValue: 1 / 2001, clips: 436 });
    expect(evidence).not.toHaveProperty("detectableDip");
    expect(evidence.noiseFloor.pRan.median).toBeCloseTo(3.5, 0);
    expect(position.pRan).toBeGreaterThan(evidence.noiseFloor.pRan.high);
    expect([evidence.pMean.low < 89.59, evidence.pMean.high > 89.59]).toEqual([true, true]);
    expect(summary).toMatch(
      /^Position matters \(p < 0\.001\): RS is .* at position 1, so .* the middle of its context\.$/,
    );
  });

  test("is not-detected for a level curve, and says what was missed and what context costs", () => {
    const { summary, position } = reportOf(simulated({ curve: EXAMPLE.curve.map(() => 80) }));
    const { verdict, detectableDip, byPosition } = position.evidence;
    expect(verdict).toBe("not-detected");
    expect(byPosition.filter(({ differs }) => differs)).toEqual([]);
    expect(summary).toMatch(/^Context costs \d+\.\d points of RS on average, but no effect of position was found/);
    expect(summary).toContain(`a dip of ${detectableDip.middle.toFixed(1)} points`);
  });

  test("names the one position that dips", () => {
    const { byPosition } = evidenceOf(simulated({ curve: EXAMPLE.curve.with(6, 91) }));
    expect(byPosition.filter(({ differs }) => differs).map(({ position }) => position)).toEqual([7]);
  });

  test("names tasks whose biases cancel out", () => {
    const slope = (step) => range(10).map((index) => 90 + step * (index - 4.5));
    const tasks = Object.entries({ down: -2, level: 0, up: 2 }).map(([task, step]) => ({
      task,
      size: 1,
      accuracy: 65,
      curve: slope(step),
    }));
    expect(reportOf(simulated({ items: 600, tasks })).summary).toContain(
      'overall, but position matters within "down", "up"',
    );
  });

  test("counts a clip once, however many questions repeat its luck", () => {
    const once = simulate({ ...EXAMPLE, items: 60 }, 1);
    const repeated = once.flatMap((item) => range(4).map(() => item));
    const positions = range(10).map((index) => index + 1);
    expect(flipTest(repeated, positions).pValue).toBe(flipTest(once, positions).pValue);
  });

  test.each([
    [4, 2 / 2 ** 4],
    [6, 2 / 2 ** 6],
  ])("has the exact p-value when %i clips fall and nothing else moves", (falling, exact) => {
    const { pValue } = evidenceOf(
      table(30, (index, condition) => scored(Number(condition !== "2" || index >= falling))),
    );
    expect(Math.abs(pValue / exact - 1)).toBeLessThan(0.25);
  });

  test("leaves room for doubt when every answer is right", () => {
    const evidence = evidenceOf(table(50, () => scored(1)));
    expect(evidence).toMatchObject({ verdict: "not-detected", pValue: 1, sMeta: { high: 100 } });
    // Clopper and Pearson's bound for 50 of 50.
    expect(evidence.sMeta.low).toBeCloseTo(92.89, 2);
    expect(evidence.detectableDip.middle).toBeGreaterThan(10);
  });

  test("needs no alone condition", () => {
    const results = simulated({ items: 600, curve: EXAMPLE_CURVE }).filter(({ condition }) => condition !== "alone");
    expect(reportOf(results).summary).toMatch(/^Position matters .*: the score is/);
  });

  test("takes low partial credit as open-ended, not as guessing", () => {
    expect(
      evidenceOf(table(40, (index, condition) => scored(0.1 + (index % 3) / 20 + condition.length / 100))).verdict,
    ).toBe("not-detected");
  });
});

describe("a broken model is uninformative", () => {
  const answering = (choose, truthOf) => (index, condition) => {
    const [truth, choice] = [truthOf(index), choose(index, condition)];
    return { truth, choice, response: choice, options: OPTIONS, ...scored(Number(choice === truth)) };
  };
  const mostlyA = (index) => "AAABCD"[index % 6];
  const keeping = (columns) => (trial) => {
    const { truth, choice, response, options, ...bare } = trial;
    return { ...bare, ...Object.fromEntries(columns.map((column) => [column, trial[column]])) };
  };
  const TABLES = [
    ["truth", "choice", "options"],
    ["truth", "choice"],
    ["truth"],
    ["choice"],
    ["response"],
    ["options"],
    [],
  ];

  test.each(TABLES.map((columns) => [columns]))(
    "if it always says A, which is right half the time, with %j",
    (columns) => {
      const results = table(
        300,
        answering(() => "A", mostlyA),
      ).map(keeping(columns));
      expect(evidenceOf(results)).toMatchObject({ verdict: "uninformative", obstacle: "at-chance" });
      expect(evidenceOf(results)).not.toHaveProperty("pValue");
    },
  );

  test.each(TABLES.map((columns) => [columns]))("if it guesses, but not if it mostly knows, with %j", (columns) => {
    const verdictOf = (knowing) => {
      const random = seededRandom("guess");
      const choose = (index) => (random.next() < knowing ? mostlyA(index) : "ABCD"[random.below(4)]);
      return evidenceOf(table(200, answering(choose, mostlyA)).map(keeping(columns))).verdict;
    };
    expect(verdictOf(0)).toBe("uninformative");
    expect(verdictOf(0.7)).toBe("not-detected");
  });

  test("if over a fifth of its replies hold no answer, which is shown by position", () => {
    const cutAtLast = (count) =>
      table(100, (index, condition) =>
        condition === "3" && index < count ? { outcome: "truncated", score: 0 } : scored(1),
      );
    expect(evidenceOf(cutAtLast(80)).verdict).toBe("biased");
    const { verdict, obstacle, byPosition } = evidenceOf(cutAtLast(81));
    expect([verdict, obstacle]).toEqual(["uninformative", "unanswered"]);
    expect(byPosition.map(({ unanswered }) => unanswered)).toEqual([0, 0, 81]);
  });
});

test.each([
  ["only-totals", () => reportOf([], { kind: "totals", totals: PAPER_TOTALS })],
  ["too-few-clips", () => reportOf(table(90, (index) => ({ clip: `v${index % 9}`, ...scored(1) })))],
  ["too-few-positions", () => reportOf(table(30, () => scored(1)).filter(({ condition }) => !/[23]/.test(condition)))],
])("the data are insufficient: %s", (obstacle, build) => {
  expect(build().position.evidence).toMatchObject({ verdict: "insufficient-data", obstacle });
});

test("the summary says when it is of a calibration, or of incomplete results", () => {
  const { summary } = reportOf(table(30, () => scored(1)).slice(1), { provenance: { calibration: true } });
  expect(summary).toMatch(/^In this calibration, which is not a real model, on incomplete results, no effect/);
});

test("results that name no clips come with a warning", () => {
  const { warnings } = reportOf(table(30, (index) => ({ clip: `q${index}`, ...scored(1) })));
  expect(warnings.map(({ reason }) => reason)).toContain("CLIPS_UNKNOWN");
});

test("p-values are adjusted as Benjamini and Hochberg do", () => {
  const adjusted = adjustPValues([0.04, 0.005, 0.9, 0.03]);
  expect(adjusted.map((value) => value.toFixed(4))).toEqual(["0.0533", "0.0200", "0.9000", "0.0533"]);
});

test("any table gives finite numbers, and a report that survives the wire", () => {
  const share = fc.constantFrom(0, 0.03, 0.7, 1);
  const shape = fc.record({
    items: fc.integer({ min: 1, max: 40 }),
    tasks: fc.constantFrom(1, 3, 40),
    alone: share,
    placed: share,
    credit: fc.constantFrom(1, 0.3),
  });
  const property = fc.property(shape, ({ items, tasks, alone, placed, credit }) => {
    const random = seededRandom(items);
    const trialOf = (index, condition) => ({
      task: `t${index % tasks}`,
      ...scored(random.next() < (condition === "alone" ? alone : placed) ? credit : 0),
    });
    const report = reportOf(table(items, trialOf));
    expect(JSON.stringify(report)).not.toMatch(/null|NaN|Infinity|n\/a/);
    expect(decode("Report", encode("Report", report))).toEqual(report);
  });
  fc.assert(property, { seed: 1, numRuns: 80 });
});
