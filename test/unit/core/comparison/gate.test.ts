import { describe, expect, test } from "vitest";
import { FLAT, pairOf } from "../../../../bench/gate-simulation.ts";
import { compare } from "../../../../core/comparison/compare.ts";
import { judge } from "../../../../core/comparison/gate/judge.ts";
import { checkRules } from "../../../../core/comparison/gate/rules.ts";
import { EXAMPLE, EXAMPLE_CURVE } from "../../../../core/protocols/position/evidence/simulation.ts";
import { studentQuantile } from "../../../../core/statistics/distributions.ts";
import { pairedJackknife } from "../../../../core/statistics/jackknife.ts";
import { edited, refusalOf, sideOf } from "../../../support/data/sides.ts";

const side = sideOf({ items: 120 });
const curves = (items, from, to) => pairOf([{ curve: from }, { curve: to }], items, 1);
const judged = (table, ...rules) => judge(table, checkRules({ rules }));
const gateOf = (baseline, candidate, ...rules) => compare({ baseline, candidate, gate: { rules } }).gate;

test("the verdict turns at the bounds, and only the lower one is corrected for the number of checks", () => {
  const table = curves(600, FLAT, EXAMPLE_CURVE);
  const { value, standardError, freedom } = pairedJackknife(table.baseline, table.candidate)((curve) => -curve[5]);
  const lower = value - standardError * studentQuantile(1 - 0.05 / 2, freedom);
  const upper = value + standardError * studentQuantile(0.95, freedom);
  const verdicts = [lower - 0.001, lower + 0.001, upper - 0.001, upper + 0.001].map(
    (tolerance) =>
      judged(table, { metric: "accuracy", position: 5, tolerance }, { metric: "sMeta", tolerance: 50 }).verdict,
  );
  expect(verdicts).toEqual(["fail", "inconclusive", "inconclusive", "pass"]);
});

test("a tilt fails towards either end, and fixing one passes", () => {
  const falling = FLAT.map((rs, index) => rs - 2.5 * index);
  const verdicts = (from, to) =>
    judged(curves(1177, from, to), { metric: "tilt" }).checks.map(({ verdict }) => verdict);
  expect(verdicts(FLAT, falling)).toEqual(["fail", "pass"]);
  expect(verdicts(FLAT, falling.toReversed())).toEqual(["pass", "fail"]);
  expect(verdicts(falling, FLAT)).toEqual(["pass", "pass"]);
  expect(verdicts(falling, falling.toReversed())).toEqual(["pass", "fail"]);
});

test("corrected P_var fails a dip at one position", () => {
  const table = curves(1177, FLAT, FLAT.with(1, 78));
  expect(judged(table, { metric: "correctedPVar" }).verdict).toBe("fail");
});

test("fixed bounds need no baseline, and a rule may count one task alone", () => {
  const tasks = EXAMPLE.tasks.slice(0, 2).with(0, { ...EXAMPLE.tasks[0], curve: FLAT.map(() => 60) });
  const rules = [
    { metric: "P_mean", min: 85, task: "OCR" },
    { metric: "p-mean", min: 85, task: "AP" },
    { metric: "middleDip", max: 20 },
  ];
  expect(gateOf(undefined, sideOf({ tasks }), ...rules).checks).toMatchObject([
    { name: "P_mean in OCR (min 85)", verdict: "fail", rule: { tolerance: 0 } },
    { verdict: "pass" },
    { verdict: "pass" },
  ]);
  expect(refusalOf(() => gateOf(undefined, side)).reason).toBe("BASELINE_MISSING");
});

test.each([
  [{ metric: "P_ran" }, "metric: P_ran has no valid paired interval"],
  [{ metric: "CM", max: 100 }, "metric: CM has no valid paired interval"],
  [{ metric: "worstPosition" }, "metric: Worst RS has no valid paired interval"],
  [{ metric: "pVar" }, "metric: P_var has no valid paired interval"],
  [{ metric: "constructor" }, "metric: must be one of meanAccuracy, "],
  [{ metric: "pMean", max: 3 }, "max: pMean takes min"],
  [{ metric: "pMean", tolerance: -1 }, "tolerance: cannot be negative"],
  [{ metric: "pMean", position: 1 }, "position: goes with accuracy only"],
  [{ metric: "accuracy" }, "position: is required"],
  [{ metric: "accuracy", position: 11 }, "metric: accuracy needs its position"],
  [{ metric: "pMean", task: "ocr" }, 'task: no compared item is of the task "ocr"; the tasks are "AP"'],
  [{ metric: "pMean", task: " " }, "task: is empty"],
  [{ metric: "S_meta", tolerance: 5 }, "metric: repeats a rule"],
])("the rule %j is refused", (rule, why) => {
  expect(refusalOf(() => gateOf(side, side, { metric: "sMeta" }, rule))).toEqual({
    reason: "GATE_INVALID",
    problems: [expect.stringContaining(`rules.1.${why}`)],
  });
});

describe.each(["baseline", "candidate"])("a gate cannot pass when the %s", (name) => {
  const isA = ({ item }) => Number(item.slice(5)) % 4 === 0;
  const alwaysA = (trial) => ({
    choice: "A",
    truth: isA(trial) ? "A" : "B",
    outcome: isA(trial) ? "correct" : "wrong",
    score: Number(isA(trial)),
  });
  test.each([
    ["was stopped", { ...side, provenance: { ...side.provenance, stopped: true } }, "STOPPED"],
    ["was stopped at once", { results: [], provenance: { ...side.provenance, stopped: true } }, "STOPPED"],
    ["always says A", edited(side, alwaysA), "UNINFORMATIVE"],
  ])("%s", (_, broken, reason) => {
    const sides = { baseline: side, candidate: side, [name]: broken };
    const gate = gateOf(sides.baseline, sides.candidate, { metric: "pMean", tolerance: 90 });
    expect(gate).toMatchObject({
      verdict: "inconclusive",
      obstacles: [{ reason, message: expect.stringContaining(name) }],
    });
    expect(gate.moreItems).toBeUndefined();
  });
});

test.each(["baseline", "candidate"])("the gaps of a %s count as the worst case, for any metric", (name) => {
  const whole = sideOf({ items: 600 });
  const failing = (count) => edited(whole, ({ item }) => Number(item.slice(5)) < count && { outcome: "failed" });
  const verdictOf = (broken, metric) => {
    const sides = { baseline: whole, candidate: whole, [name]: broken };
    const { verdict, obstacles } = gateOf(sides.baseline, sides.candidate, { metric });
    return [verdict, ...obstacles.map(({ reason }) => reason)].join(" ");
  };
  for (const metric of ["meanAccuracy", "pMean", "middleDip"]) {
    expect(verdictOf(failing(1), metric), metric).toBe("pass");
    expect(verdictOf(failing(120), metric), metric).toBe("inconclusive INCOMPLETE");
  }
  expect(verdictOf({ ...whole, results: whole.results.slice(120 * 11) }, "sMeta")).toBe("inconclusive INCOMPLETE");
  const lacking = { ...whole, results: whole.results.filter(({ condition }) => condition !== "3") };
  expect(verdictOf(lacking, "meanAccuracy")).toMatch(/^inconclusive INCOMPLETE/);
});

test("an incomplete candidate can still fail", () => {
  const worse = sideOf({ items: 120, curve: FLAT.map(() => 50) });
  expect(gateOf(side, { ...worse, results: worse.results.slice(1) }).verdict).toBe("fail");
});

test("inconclusive says how many more items it takes, or that more would not help", () => {
  const table = curves(300, FLAT, EXAMPLE_CURVE);
  const { worsening } = judged(table, { metric: "pMean" }).checks[0];
  const [far, near, on] = [1, 0.5, 0].map((gap) => judged(table, { metric: "pMean", tolerance: worsening + gap }));
  expect(far.summary).toContain(`About ${far.moreItems.toLocaleString("en-US")} more items`);
  expect((near.moreItems + 300) / (far.moreItems + 300)).toBeCloseTo(4, 0);
  expect(on).toMatchObject({
    verdict: "inconclusive",
    moreItems: undefined,
    summary: expect.stringContaining("would not help"),
  });

  const tiny = judged(curves(13, FLAT, FLAT), { metric: "pMean", tolerance: 90 });
  expect(tiny).toMatchObject({
    verdict: "inconclusive",
    moreItems: 13,
    summary: expect.stringContaining("needs 10 clips"),
  });
});

test("a rule finds its task however an accent is encoded", () => {
  const accented = edited(side, () => ({ task: "caf\u00e9" }));
  expect(gateOf(accented, accented, { metric: "meanAccuracy", task: "cafe\u0301", tolerance: 20 }).verdict).toBe(
    "pass",
  );
});
