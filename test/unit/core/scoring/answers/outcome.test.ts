import { expect, test } from "vitest";
import { readOutcome } from "../../../../../core/scoring/answers/outcome.ts";

const item = { options: ["Cup", "Hat", "Key", "Map"], truth: "B" };

test("a choice is scored against the truth", () => {
  expect(readOutcome({ text: "B", finish: "stop" }, item)).toEqual({ outcome: "correct", score: 1, choice: "B" });
  expect(readOutcome({ text: "Key", finish: "stop" }, item)).toEqual({ outcome: "wrong", score: 0, choice: "C" });
});

test.each([
  ["B", "length"],
  ["B. The man wears it while he", "length"],
  ["I looked closely. The answer is B because the", "length"],
  ["I can't identify people, but the answer is B.", "stop"],
  ["<think>I can't help with that</think>He wears a hat", "stop"],
])("%j that ends by %s still counts", (text, finish) => {
  expect(readOutcome({ text, finish }, item).outcome).toBe("correct");
});

test.each([
  ["", "stop", "unparsed"],
  ["A or B", "stop", "unparsed"],
  ["I'm sorry, I cannot determine that from the video.", "stop", "unparsed"],
  ["<think>The answer is B", "stop", "unparsed"],
  ["", "length", "truncated"],
  ["<think>The answer is B", "length", "truncated"],
  ["First I see a hat, and then", "length", "truncated"],
  ["Let me check each option.\nA. Cup: there is one on the", "length", "truncated"],
  ["", "refusal", "refused"],
  ["B", "refusal", "refused"],
  ["I’m sorry, but I can’t help with that.", "stop", "refused"],
  ["The man has a hat. I am unable to identify people in images.", "stop", "refused"],
  ["I must decline, because the", "length", "refused"],
])("%j that ends by %s is %s", (text, finish, outcome) => {
  expect(readOutcome({ text, finish }, item)).toEqual({ outcome, score: 0 });
});
