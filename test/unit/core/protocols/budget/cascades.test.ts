import { expect, test } from "vitest";
import { reportOf, times, trialsOf } from "../../../../support/data/budget-grids.ts";

const STAGES = ["16f", "32f", "128f"];
const choicesOf = (marks) => (number, column) => ({ choice: marks[number][column] === "1" ? "A" : "B" });
const policy = ({ budget }, wanted) => budget.cascades.policies.find(({ name }) => name === wanted);

test("an agreement cascade has the stops and the costs of Stable Curves, Unstable Items (Qwen3-VL-8B)", () => {
  const marks = [...times(510, "110"), ...times(136, "001"), ...times(95, "011"), ...times(45, "100")];
  expect(policy(reportOf(trialsOf(marks, STAGES, choicesOf(marks))), "agree(16f, 32f) → 128f")).toMatchObject({
    stopped: 646,
    correct: 605,
    sharedFrames: expect.closeTo(49.1, 2),
    paidFrames: expect.closeTo(70.8, 2),
    axis: "frames",
  });
});

test("two replies that chose nothing do not agree, and bare marks allow no agreement cascade", () => {
  const silent = reportOf(trialsOf(["001"], STAGES, (_, column) => (column < 2 ? { outcome: "unparsed" } : {})));
  expect(policy(silent, "agree(16f, 32f) → 128f")).toMatchObject({ stopped: 0, correct: 1 });
  expect(policy(reportOf(trialsOf(["001"], STAGES)), "agree(16f, 32f) → 128f")).toBeUndefined();
});

test("a margin is not renormalised, and the oracle's gate is on no frontier", () => {
  const probabilities = [
    { A: 0.7, B: 0.2 },
    { A: 0.4, B: 0.01 },
  ];
  const more = (number) => ({ choice: "A", optionProbabilities: probabilities[number] });
  const report = reportOf(trialsOf(["10", "01"], ["16f", "16f@302k"], more));
  expect(policy(report, "margin ≥ 0.5 (16f) → 16f@302k")).toMatchObject({
    stopped: 1,
    correct: 2,
    paidFrames: 24,
    axis: "resolution",
  });
  expect(policy(report, "oracle(16f) → 16f@302k").correct).toBe(2);
  expect(report.budget.cascades.paidFrontier).toEqual(["16f", "margin ≥ 0.5 (16f) → 16f@302k"]);
});

/** Every clip holds the same ten items. */
function recommended(maxLoss, change = (marks) => marks) {
  const marks = change(times(20, ...times(7, "111"), "011", "001", "000"));
  const results = trialsOf(marks, STAGES, (number) => ({ clip: `v${Math.floor(number / 10)}` }));
  return reportOf(results, { maxLoss }).budget.cascades.recommendation;
}

test("the recommendation is the cheapest within the loss", () => {
  expect([9, 10, 20].map((maxLoss) => recommended(maxLoss).policy.name)).toEqual(["128f", "32f", "16f"]);
  expect(recommended(10)).toMatchObject({ loss: 10, saving: 75, holds: true, chosenOnClips: 10, scoredOnClips: 10 });
});

test("a clip either chooses the policy or scores it, and a loss that does not hold is told", () => {
  const spoilt = [0, 1, 2, 3, 4, 5, 6, 7].map((clip) =>
    recommended(10, (marks) => marks.map((own, number) => (Math.floor(number / 10) === clip ? "001" : own))),
  );
  const outcomes = new Set(spoilt.map(({ policy, loss, holds }) => `${policy.name} ${loss} ${holds}`));
  expect(outcomes).toEqual(new Set(["128f 0 true", "32f 19 false"]));
});
