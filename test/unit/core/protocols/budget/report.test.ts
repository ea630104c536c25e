import { expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { classOf, labelItems } from "../../../../../core/protocols/budget/labels.ts";
import { seededRandom } from "../../../../../core/statistics/random.ts";
import { decode, encode } from "../../../../../protos/codec.ts";
import {
  GRID,
  QWEN_MARKS,
  QWEN_PATTERNS,
  reasonsOf,
  reportOf,
  times,
  trialsOf,
} from "../../../../support/data/budget-grids.ts";

const near = (value) => expect.closeTo(value, 2);

test("the paper's trajectory counts give the paper's figures", () => {
  const { budget, protocol, complete } = reportOf(trialsOf(QWEN_MARKS));
  expect({ protocol, complete }).toEqual({ protocol: "budget", complete: true });
  expect(budget.conditions.map(({ correct }) => correct)).toEqual([295, 518, 542, 571]);
  expect(budget.trajectories.map(({ items }) => items)).toEqual(QWEN_PATTERNS);
  expect(budget).toMatchObject({
    counts: { oracle: 648, confused: 125, overwritten: 79, terminalRegressions: 77 },
    bestFixed: near(72.65),
    oracle: near(82.44),
    headroom: near(9.8),
    headroomWithoutText: near(6.36),
    confusion: near(15.9),
    textOverwrite: near(10.05),
    clean: true,
    uninformative: false,
  });
  expect(budget.churn[0]).toMatchObject({
    wrongToCorrect: 276,
    correctToWrong: 53,
    stayedCorrect: 242,
    stayedWrong: 215,
  });
  expect(budget.classes.map(({ items }) => items)).toEqual([216, 138, 307, 46, 29, 31, 2, 17]);
});

test("the order of the rows leaves no trace, and neither does the wire", () => {
  const results = trialsOf(QWEN_MARKS, GRID, (number) => ({ task: `t${number % 3}` }));
  const report = reportOf(results);
  expect(reportOf(seededRandom(1).shuffled(results))).toStrictEqual(report);
  expect(decode("Report", encode("Report", report))).toStrictEqual(report);
  expect(report.budget.byStratum.map(({ value, items }) => [value, items])).toEqual([
    ["t0", 262],
    ["t1", 262],
    ["t2", 262],
  ]);
});

test("questions that share a clip and its luck widen the intervals", () => {
  const marks = times(20, ...times(9, "0111"), ...times(9, "0000"));
  const width = (size) => {
    const results = trialsOf(marks, GRID, (number) => ({ clip: `v${Math.floor(number / size)}` }));
    const { low, high } = reportOf(results).budget.intervals.oracle;
    return high - low;
  };
  expect(width(9) / width(1)).toBeCloseTo(3.1, 1);
});

test("each trajectory has one class", () => {
  const classes = ["111", "000", "0011", "1100", "0110", "1001", "1010", "0101"].map(classOf);
  expect(classes.join(" ")).toBe("always-correct always-wrong increasing decreasing inverted-u u text-dominant other");
});

test("equal costs are not ordered, and are compared as alternatives", () => {
  const conditions = ["16f", "64f", "64f/random", "32f@302k"];
  const { budget } = reportOf(trialsOf(["0100", "0001", "1010", "1000"], conditions));
  expect(budget.ladder).toEqual(["16f", "64f"]);
  expect(budget.counts).toMatchObject({ confused: 2, terminalRegressions: 2 });
  expect(budget.textOverwrite).toBeUndefined();
  expect(budget.equalCost).toMatchObject([{ conditions: ["64f", "32f@302k"], oracleCorrect: 2, recovered: 0 }]);
  expect(budget.sampling).toMatchObject([
    { conditions: ["64f", "64f/random"], sensitive: 2, regressions: 2, recovered: 1 },
  ]);
});

test("a rate is costed for each item, and stays out where it cannot be", () => {
  const [marks, conditions] = [
    ["10", "10"],
    ["1fps", "32f"],
  ];
  const results = trialsOf(marks, conditions, (number) => ({ seconds: [10, 100][number] }));
  expect(labelItems({ results })).toMatchObject([
    { confused: true, terminalRegression: true, trajectoryClass: "decreasing" },
    { confused: false, terminalRegression: false, trajectoryClass: "increasing" },
  ]);
  const lengthless = reportOf(trialsOf(marks, conditions));
  expect(lengthless.budget.ladder).toEqual(["32f"]);
  expect(reasonsOf(lengthless)).toContain("RATES_UNCOSTED");
});

test("missing, repeated and failed rows are named in their cell, and never become a score", () => {
  const duplicates = [{ item: "q000", condition: "text" }];
  const report = reportOf(trialsOf(["0111", "11x1", "111-", "0111"]), { duplicates });
  expect(report).toMatchObject({ complete: false, items: 2, itemsLeftOut: 2, budget: { confusion: 0, clean: false } });
  expect(report.budget.cells).toMatchObject([
    { clean: false, duplicate: { count: 1, items: ["q000"] } },
    { clean: true },
    { clean: false, failed: { count: 1, items: ["q001"] } },
    { clean: false, missing: { count: 1, items: ["q002"] } },
  ]);
});

test("a cell that failed throughout leaves no figures, and the way out is named", () => {
  const { budget, warnings } = reportOf(trialsOf(times(3, "011x")));
  expect(budget).toMatchObject({ items: 0, clean: false });
  expect(budget.oracle).toBeUndefined();
  expect(warnings.at(-1).message).toContain("--budgets text,16f,32f.");
});

test("repeats and tagged runs stay out of the grid, and the repeats give the noise", () => {
  const conditions = [...GRID, "32f/shift-1", "32f/shift-2", "128f+input224"];
  const report = reportOf(trialsOf(times(10, "0100001", "001000-", "0001000", "000010-", "1111110"), conditions));
  expect(report).toMatchObject({ complete: true, items: 50, budget: { oracle: 80, headroom: 40, ladder: GRID } });
  expect(report.budget.repeatControl).toMatchObject({
    conditions: ["32f", "32f/shift-1", "32f/shift-2"],
    withText: { grid: 40, noise: 20, excess: 20 },
    withoutText: { grid: 40, noise: 20 },
  });
  expect(report.budget.cells[GRID.length]).toMatchObject({
    role: "fallback",
    items: 30,
    accuracy: near(33.33),
    clean: false,
  });
});

test("fewer repeats than visual conditions do not show that the budget matters", () => {
  const marks = times(30, "010000", "001011", "000100", "111111");
  const summaryWith = (...shifts) => reportOf(trialsOf(marks, [...GRID, ...shifts])).summary;
  expect(summaryWith("32f/shift-1", "32f/shift-2")).toContain("the budget does matter");
  expect(summaryWith("32f/shift-1")).toContain("too few");
});

test("a guesser's great headroom is uninformative", () => {
  const random = seededRandom("guesser");
  const marks = range(600).map(() => GRID.map(() => Number(random.below(4) === 0)).join(""));
  const { budget, summary } = reportOf(trialsOf(marks));
  expect(budget).toMatchObject({ uninformative: true, obstacle: "at-chance", oracle: expect.closeTo(68, -1) });
  expect(budget.cascades.recommendation).toBeUndefined();
  expect(summary).toContain("means nothing");
});

test.each([
  ["a stock reply", (item) => GRID.map(() => 0.2 + item / 100), "unchanging"],
  ["stray words", (item) => [0.3, 0, 0.04, item / 1000], "near-zero"],
  ["one good reply to every budget", () => [0.1, 0.5, 0.5, 0.5], undefined],
])("the standing of an open-ended grid of %s", (_, scoresOf, obstacle) => {
  const { budget, summary } = reportOf(trialsOf(range(30).map(scoresOf)));
  const isVoid = obstacle !== undefined;
  expect([budget.obstacle, budget.uninformative, summary.includes("means nothing")]).toEqual([
    obstacle,
    isVoid,
    isVoid,
  ]);
  expect(budget.cascades.recommendation === undefined).toBe(isVoid);
});

test("only the visual conditions must give answers", () => {
  const declining = (declined) =>
    reportOf(trialsOf(times(30, "0011"), GRID, (_, column) => (column === declined ? { outcome: "refused" } : {})))
      .budget;
  expect(declining(0).uninformative).toBe(false);
  expect(declining(1)).toMatchObject({ uninformative: true, obstacle: "unanswered" });
});

test("a collapsed prior is warned of, and a choice counts even where the truth is missing", () => {
  const choosing = (letters, items) =>
    reportOf(
      trialsOf(times(items, "0"), ["16f"], (number) => ({
        choice: letters[number % letters.length],
        truth: number < items / 2 ? "ABCDEFGH"[number % 8] : undefined,
      })),
    );
  const report = choosing("ABCD", 160);
  expect(report.budget.optionCoverage).toMatchObject([{ collapsed: true, skew: 50, favoured: [..."ABCD"] }]);
  expect(report.budget.optionCoverage[0].letters[0]).toMatchObject({ letter: "A", chosen: 40, right: 10 });
  expect(reasonsOf(report)).toEqual(expect.arrayContaining(["PRIOR_COLLAPSED", "TRUTH_MISSING"]));
  expect(reasonsOf(choosing("ABCDEFGH", 160))).not.toContain("PRIOR_COLLAPSED");
  expect(reasonsOf(choosing("ABCD", 16))).not.toContain("PRIOR_COLLAPSED");
});

test("continuous scores give the oracle gap and regression rates, by length too", () => {
  const scores = [
    [0.29, 0.28, 0.3],
    [0.1, 0.5, 0.47],
    [0.4, 0.2, 0.35],
    [0, 0.1, 0.2],
  ];
  const more = (number) => ({ seconds: number < 2 ? 30 : 4000, truth: "word ".repeat(number < 3 ? 5 : 120) });
  const { budget } = reportOf(trialsOf(scores, GRID.slice(0, 3), more));
  expect(budget).toMatchObject({
    continuous: true,
    bestFixed: near(33),
    oracle: near(35),
    headroom: near(2),
    churn: [],
  });
  expect(budget.confusion).toBeUndefined();
  expect(budget.regressions.map(({ drop, rate }) => [drop, rate])).toEqual([
    [1, 75],
    [2, 50],
    [5, 25],
  ]);
  expect(budget.byStratum.map(({ value, items }) => `${value}: ${items}`)).toEqual([
    "under 10 words: 3",
    "100 to 150 words: 1",
    "under 2 min: 2",
    "60 min or more: 2",
  ]);
});

test("the rows of a stopped evaluation are incomplete, though each item that they name is whole", () => {
  const report = reportOf(trialsOf(times(30, "0011")), { provenance: { stopped: true } });
  expect(report).toMatchObject({ complete: false, stoppedEarly: true, itemsLeftOut: 0 });
});
