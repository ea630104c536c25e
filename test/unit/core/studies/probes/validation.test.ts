import { describe, expect, it } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { seededRandom } from "../../../../../core/statistics/random.ts";
import { mean } from "../../../../../core/statistics/summary.ts";
import { validate } from "../../../../../core/studies/probes/validation.ts";
import { beyondLuck, luckOf } from "../../../../../core/studies/probes/validation-guessing.ts";
import { renderValidation } from "../../../../../views/studies/probes/validation-terminal.ts";

const LETTERS = [..."ABCD"];
const provenance = { dataset: "mine", model: "m", files: [], settings: { budgets: ["text", "1f", "6f"] } };

/** Without frames the model guesses, often with great confidence, unless the item leaks. */
function simulate({ items = 200, seed = 0, leaks = () => false, sight = [0.5, 0.8], change = (trial) => trial } = {}) {
  const random = seededRandom(seed);
  const results = range(items).flatMap((number) => {
    const truth = LETTERS[random.below(4)];
    const item = {
      item: `item-${String(number).padStart(3, "0")}`,
      clip: `clip-${number >> 1}`,
      task: `task-${number % 4}`,
      question: `Question ${number}?`,
      options: ["cup", "hat", "key", "map"],
      truth,
    };
    return ["text", "1f", "6f"].map((condition, column) => {
      const knows = column === 0 ? leaks(number) : random.next() < sight[column - 1];
      const choice = knows ? truth : LETTERS[random.below(4)];
      const sure = knows ? 0.96 + 0.03 * random.next() : 0.3 + 0.67 * random.next();
      const optionProbabilities = Object.fromEntries(
        LETTERS.map((one) => [one, one === choice ? sure : (1 - sure) / 3]),
      );
      const outcome = choice === truth ? "correct" : "wrong";
      return change(
        { ...item, condition, choice, outcome, score: Number(choice === truth), optionProbabilities },
        number,
      );
    });
  });
  return { provenance, items, results };
}

describe("the test against chance", () => {
  const guesses = (right, count, options = 4) => range(count).map((index) => ({ options, isRight: index < right }));

  it("is the binomial tail, also where the items have different numbers of options", () => {
    expect(luckOf(guesses(5, 10))).toBeCloseTo(81_922 / 4 ** 10, 12);
    expect(luckOf([...guesses(1, 1, 2), ...guesses(0, 1, 5)])).toBeCloseTo(1 - (1 / 2) * (4 / 5), 12);
    expect([luckOf(guesses(0, 10)), luckOf([])]).toEqual([1, 1]);
  });

  it("hardly changes where the normal curve takes over", () => {
    expect(luckOf(guesses(790, 3001))).toBeCloseTo(luckOf(guesses(790, 3000)), 2);
  });
});

it("seldom calls a sound dataset leaky, though a quarter of the confident guesses are right", () => {
  const verdicts = range(200).map((seed) => validate(simulate({ items: 80, seed })).verdict);
  expect(verdicts.filter((verdict) => verdict === "leaky").length).toBeLessThanOrEqual(12);
  expect(verdicts).not.toContain("uninformative");
});

it("lists planted leaks, and few other items", () => {
  const { items } = validate(simulate({ leaks: (number) => number < 20 })).leaks;
  expect(items.filter(({ item }) => item < "item-020")).toHaveLength(20);
  expect(items.length).toBeLessThan(27);
});

it.each([2, 4, 8])("keeps luck to a tenth of such lists on average, among %i options", (options) => {
  const random = seededRandom(options);
  const shares = range(1000).map(() => {
    const guesses = range(120).map((rank) => {
      const leaks = rank < 40 && random.next() < 0.9;
      return { options, leaks, isRight: leaks || random.below(options) === 0 };
    });
    const listed = beyondLuck(guesses, 0.1);
    return listed.filter(({ leaks }) => !leaks).length / Math.max(1, listed.length);
  });
  // The bound is nearly tight, so a rule that is too cautious fails as well. The mean's standard error is 0.002.
  expect(mean(shares)).toBeLessThan(0.105);
  expect(mean(shares)).toBeGreaterThan(0.06);
});

it("names the task that leaks, and shows what frames add", () => {
  const input = simulate({ leaks: (number) => number % 4 === 2 });
  const validation = validate(input);
  expect(validation.byTask.map(({ leaky }) => leaky)).toEqual([false, false, true, false]);
  const { conditions, gain, gainInterval, chanceAccuracy } = validation.overall;
  expect([chanceAccuracy, gain]).toEqual([25, expect.closeTo(conditions[2].accuracy - conditions[1].accuracy, 9)]);
  expect(gainInterval.low).toBeGreaterThan(0);
  expect(validate({ ...input, results: input.results.toReversed() })).toEqual(validation);

  const view = renderValidation(validation, { color: false, width: 120 });
  expect(view).toMatch(/Answers leak\..*It\s+beats\s+chance\s+in\s+task-2/s);
  expect(view).toMatch(/^task-2 +50 +25\.0 +100\.0 .* leaks, p < 0\.001$/m);
  expect(view).toMatch(/^item-\d+: Question \d+\? → \w+ \(0\.99\)$/m);
});

it.each([
  ["longest-option", (text, isRight) => (isRight ? `${text} on a table` : text)],
  ["shortest-option", (text, isRight) => (isRight ? text : `${text} on a table`)],
  ["commonest-answer", (text, isRight) => (isRight ? "yes" : text)],
])("finds that the %s gives the answer away, whatever the model does", (habit, reword) => {
  const change = (trial, number) => ({
    ...trial,
    options: trial.options.map((text, index) =>
      reword(habit === "commonest-answer" ? text : `${text}${number + 100}`, LETTERS[index] === trial.truth),
    ),
  });
  const { verdict, habits } = validate(simulate({ change }));
  expect([verdict, habits.filter(({ leaky }) => leaky).map(({ habit }) => habit)]).toEqual(["leaky", [habit]]);
});

it.each([
  ["sees nothing", { sight: [0, 0] }, /cannot be told from chance with frames/],
  [
    "declines to guess",
    {
      change: (trial) =>
        trial.condition === "text" ? { ...trial, choice: undefined, outcome: "unparsed", score: 0 } : trial,
    },
    /chose no option for 200 items/,
  ],
  [
    "is asked for descriptions",
    { change: (trial) => ({ ...trial, options: [], choice: undefined }) },
    /no chance level/,
  ],
])("clears no dataset with a model that %s", (_, options, summary) => {
  expect(validate(simulate(options))).toMatchObject({
    verdict: "uninformative",
    summary: expect.stringMatching(summary),
  });
});

it("judges no single item without probabilities, and leaves out an item with a failed trial", () => {
  const change = (trial, number) => ({
    ...trial,
    optionProbabilities: undefined,
    ...(number === 7 && trial.condition === "6f" && { outcome: "failed", score: undefined }),
  });
  expect(validate(simulate({ change }))).toMatchObject({
    items: 199,
    leaks: undefined,
    warnings: [{ reason: "ITEMS_LEFT_OUT" }, { reason: "NO_OPTION_PROBABILITIES" }],
  });
});

it("refuses an evaluation without text, and one without a whole item", () => {
  expect(() => validate({ ...simulate(), provenance: { settings: { protocol: "position" } } })).toThrow(
    /condition text/,
  );
  expect(() => validate({ provenance, items: 1, results: [] })).toThrow(/No item has a reply/);
});
