import { expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { buildReport } from "../../../../../core/protocols/report.ts";
import { rougeL, tokenF1 } from "../../../../../core/scoring/open-ended/metrics.ts";
import { scoreOpenEnded } from "../../../../../core/scoring/open-ended/outcome.ts";

// Token-F1 by the SQuAD metric of torchmetrics 1.9.0, and ROUGE-L's F-measure by rouge-score 0.1.2 without stemming.
test.each([
  ["A man opens the door and walks in.", "The man walks in and opens a door.", 1.0, 0.375],
  ["yes , he is alone .", "Yes, he's alone the whole time.", 0.4444444444, 0.5454545455],
  ["the the cat cat cat sat", "a cat sat on the cat", 0.75, 0.3333333333],
  [
    "Two well-dressed women (aged 30-35) pay $4.50!",
    "two well dressed women pay 4.50 dollars",
    0.5714285714,
    0.7777777778,
  ],
  ["He is running", "he runs", 0.4, 0.4],
  ["No.", "yes .", 0.0, 0.0],
  ["The", "a", 1.0, 0.0],
  [
    "First,\tshe cuts an onion;\nthen she fries it in a pan, stirring it twice.",
    "She fries the onion in a pan after she cuts it, and then stirs.",
    0.72,
    0.4137931034,
  ],
  ["snake_case and/or CAPS", "snake case and or caps", 0.25, 1.0],
])("%j against %j agrees with the independent figures", (reply, reference, f1, rouge) => {
  expect(tokenF1(reply, reference)).toBeCloseTo(f1, 9);
  expect(rougeL(reply, reference)).toBeCloseTo(rouge, 9);
});

test.each([
  ["Женщина открывает ДВЕРЬ.", "женщина закрывает дверь", 2 / 3],
  ["他打开了门。", "他关了门", 6 / 9],
  ["cafe\u0301 ＮＯＩＲ", "café noir", 1],
  ["आदमी दरवाज़ा खोलता है।", "आदमी खिड़की खोलता है", 3 / 4],
])("%s keeps its letters, and unspaced scripts count by character", (reply, reference, score) => {
  expect(tokenF1(reply, reference)).toBeCloseTo(score, 9);
  expect(rougeL(reply, reference)).toBeCloseTo(score, 9);
});

test.each([
  ["red cup", "stop", "scored", 1],
  ["blue hat", "stop", "scored", 0],
  ["<think>a blue hat?</think> A red cup.", "stop", "scored", 1],
  ["red", "length", "scored", 2 / 3],
  ["<think>a red cup, or", "length", "truncated", 0],
  [" ...\n", "stop", "unparsed", 0],
  ["red cup", "refusal", "refused", 0],
  ["I'm sorry, but I can't help with a red cup.", "stop", "refused", 0],
  ["I can't identify people, but see red cup", "stop", "scored", 0.4],
  ["She says I refuse, red cup", "stop", "scored", 0.5],
])("%j, ended by %s, is %s", (text, finish, outcome, score) => {
  expect(scoreOpenEnded({ text, finish }, "The red cup", "token-f1")).toEqual({ outcome, score });
});

function reportOf(scoreAt) {
  const results = range(40).flatMap((item) =>
    ["alone", "1", "2", "3", "4", "5"].map((condition, column) => {
      const facts = { item: `i${item}`, clip: `c${item}`, task: "all", options: [], truth: "one reference for all" };
      return { ...facts, condition, outcome: "scored", score: scoreAt(item, column) };
    }),
  );
  const provenance = { files: [], versions: {}, calibration: false };
  return buildReport({ kind: "trials", results, provenance, warnings: [] });
}

const wobble = (item, column) => 0.02 * Math.sin(item * item + 7 * column * item);

test("a dip in low scores is found, though they are below any multiple-choice chance", () => {
  const { position, outcomes } = reportOf((item, column) => (column === 3 ? 0.15 : 0.2) + wobble(item, column));
  expect(outcomes).toMatchObject({ scored: 240, correct: 0, wrong: 0 });
  expect(position.evidence).toMatchObject({ verdict: "biased", unanswered: 0 });
  expect(position.evidence.chanceAccuracy).toBeUndefined();
  expect(position.relativeScores[2]).toBeCloseTo(75, -1);
});

test.each([
  ["level scores", (item, column) => 0.2 + wobble(item, column), "not-detected", undefined],
  ["full marks", () => 1, "not-detected", undefined],
  ["stray words", (item, column) => 0.03 + wobble(item, column), "uninformative", "near-zero"],
  ["a stock reply", (item) => 0.2 + item / 200, "uninformative", "unchanging"],
])("%s", (_name, scoreAt, verdict, obstacle) => {
  const { evidence } = reportOf(scoreAt).position;
  expect([evidence.verdict, evidence.obstacle]).toEqual([verdict, obstacle]);
});
