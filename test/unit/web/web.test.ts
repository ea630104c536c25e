import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { Pace } from "../../../core/base/pace.ts";
import { noOutcomes } from "../../../core/evaluation/results.ts";
import { labelItems } from "../../../core/protocols/budget/labels.ts";
import { explainOutcome } from "../../../core/scoring/answers/explanation.ts";
import { readOutcome } from "../../../core/scoring/answers/outcome.ts";
import { drawChart } from "../../../views/charts/chart.ts";
import { driftChart } from "../../../views/charts/drift.ts";
import { isFlipped, outcomeAt } from "../../../views/model/item-grid.ts";
import { confusedUnder } from "../../../views/protocols/budget/confused-items.ts";
import { inAppWords } from "../../../web/advice.ts";
import { csvOf } from "../../../web/downloads.ts";
import { href, placeOf } from "../../../web/location.ts";

const row = (outcomes, more = {}) => ({ outcomes, scores: [], frames: {}, ...more });

test("each outcome has a letter of its own", () => {
  const outcomes = Object.keys(noOutcomes());
  const all = row(`${outcomes.map(([letter]) => letter).join("")}.`);
  expect([...all.outcomes].map((_, column) => outcomeAt(all, column))).toEqual([...outcomes, undefined]);
});

test("a fault or a missing trial flips nothing", () => {
  const flipped = ["cw", "cu", "cf", "c.", "wu", "ff"].filter((outcomes) => isFlipped(row(outcomes)));
  expect(flipped).toEqual(["cw", "cu"]);
  expect([0.35, 0.34].map((score) => isFlipped(row("ss", { scores: [0.1, score] })))).toEqual([true, false]);
});

test("the confused filter finds the items that the report counts", () => {
  const conditions = ["64f", "text", "32f@302k", "16f", "1fps", "16f/shift-1"];
  const outcomes = fc.array(fc.constantFrom("correct", "wrong", "unparsed"), { minLength: 6, maxLength: 6 });
  const agrees = (given, frames) => {
    const results = conditions.map((condition, column) => {
      const outcome = given[column];
      return { item: "i", clip: "c", task: "t", condition, outcome, score: Number(outcome === "correct"), frames };
    });
    const inGrid = row(given.map(([letter]) => letter).join(""), { frames: { "1fps": frames } });
    expect(confusedUnder(conditions)(inGrid)).toBe(labelItems({ results })[0].confused);
  };
  fc.assert(fc.property(outcomes, fc.constantFrom(8, 16, 100), agrees), { seed: 1 });
});

test.each([
  ["The answer is B", "stop", "Read as B: the reply declares “B” as its answer."],
  ["B", "stop", "Read as B: the reply gives “B” on its own."],
  ["He wears a hat today", "stop", "Read as B: the reply mentions “a hat”, and no other option as strongly."],
  ["A or B", "stop", "The reply settles on no single option, and none is guessed."],
  ["Let me think", "length", "The token limit cut the reply before it settled on an answer."],
  ["I can't help with that.", "stop", "The reply declines to answer."],
  ["", "refusal", "The server marked the reply as a refusal."],
])("says how %j was read", (text, finish, explanation) => {
  const item = { options: ["Cup", "Hat"], truth: "A" };
  const reply = { text, finish };
  expect(explainOutcome({ ...item, reply, ...readOutcome(reply, item) })).toBe(explanation);
});

test("any name survives in a link, and a broken link is still read", () => {
  const name = fc.string({ unit: "grapheme", minLength: 1 });
  const survives = (model, item) =>
    void expect(placeOf(href(["models", model], { item }))).toEqual({ path: ["models", model], query: { item } });
  fc.assert(fc.property(name, name, survives), { seed: 1, examples: [["a/b?c#d%", "x&y=z +"]] });
  expect(placeOf("#/models/a%2").path).toEqual(["models", "a%2"]);
});

test("in a CSV, numbers stay numbers and text stays text", async () => {
  const text = await csvOf([["-1.5", "+2.00", "12%", "", "-1+1", "@x", 'a,"b"\nc']]).text();
  expect(parse(text, { bom: true })).toEqual([["-1.5", "+2.00", "12%", "", "'-1+1", "'@x", 'a,"b"\nc']]);
});

test("the drift chart draws each checkpoint against its own noise floor", () => {
  const history = [
    { checkpoint: "a", step: 1, metrics: { "e/p_ran": 3, "e/p_ran_noise": 6 } },
    { checkpoint: "b", step: 2, metrics: {} },
    { checkpoint: "c", step: 3, metrics: { "e/p_ran": 20, "e/p_ran_noise": 8, "e/verdict": -1 } },
  ];
  const figure = { metric: "p_ran", title: "P_ran", unit: "", noise: "Noise" };
  const chart = driftChart(history, "e", figure);
  const svg = drawChart(chart, 600, parseHTML("<html></html>").document);
  const numbers = (selector, name) =>
    [...svg.querySelectorAll(selector)].map((mark) => Number(mark.getAttribute(name)));
  const floors = numbers("rect", "y");
  expect(numbers("circle", "cy").map((depth, index) => depth < floors[index])).toEqual([false, true]);
  expect(chart.legend.map(({ label }) => label)).toEqual(["Noise", "Failed its gate"]);
  expect(driftChart(history, "other", figure)).toBeUndefined();
});

test.each([
  ["Raise --max-tokens so that it can finish.", "Raise “Max tokens” so that it can finish."],
  ["Add clips, or use --positions 3.", "Add clips, or use “Positions” set to 3."],
  ["Give real videos with --backgrounds DIR.", "Give real videos with “Backgrounds”."],
  ["give --skip-bad-rows (in the API, skipBadRows).", "give “Skip bad rows”."],
  [
    "start vLLM with --max-logprobs 20, or use --delivery mp4",
    "start vLLM with --max-logprobs 20, or use “Delivery” set to mp4",
  ],
  ["Run them first: framegauge retry ev-01ab", "Run them first: “Resume” or “Retry”"],
  ['video "a--seed.mp4" is missing', 'video "a--seed.mp4" is missing'],
])("advice names a control: %s", (advice, worded) => expect(inAppWords(advice)).toBe(worded));

test("a rate is not shown once the trials have stalled", () => {
  const pace = new Pace();
  const rates = [
    [10, 0],
    [20, 2000],
    [20, 4000],
    [20, 13_000],
  ].map(([done, time]) => pace.trialsPerSecond(done, time));
  expect(rates).toEqual([undefined, 5, 2.5, undefined]);
});
