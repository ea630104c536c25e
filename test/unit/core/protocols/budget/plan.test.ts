import { describe, expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { budgetIndices } from "../../../../../core/evaluation/budget-sampling.ts";
import { sizeWithin } from "../../../../../core/protocols/budget/frames.ts";
import { estimatePlan } from "../../../../../core/protocols/estimate.ts";
import { planEvaluation } from "../../../../../core/protocols/plan.ts";

const MINUTE = { duration: 60, frameCount: 1800, width: 1280, height: 720 };

function item(id, video, more = {}) {
  return { id, row: 1, clip: { video }, question: `${id}?`, options: ["Cup", "Hat"], truth: "A", task: "all", ...more };
}

function planOf(settings, items = [item("q", "a")], shapes = {}) {
  const videos = new Map(items.map(({ clip }) => [clip.video, { ...MINUTE, ...shapes[clip.video] }]));
  return planEvaluation({ items, videos }, { protocol: "budget", ...settings });
}

const indices = (total, most, policy, shift?, video = "a") => budgetIndices(total, { most, policy, shift }, video);

describe("sampling", () => {
  test.each([
    ["uniform", 100, 4, [0, 33, 66, 99]],
    ["uniform", 11, 5, [0, 2, 5, 8, 10]],
    ["uniform", 11, 1, [5]],
    ["uniform", 3, 16, [0, 1, 2]],
    ["dense-start", 100, 4, [0, 11, 22, 33]],
    ["dense-start", 10, 6, [0, 1, 2, 3, 4, 5]],
    ["dense-start", 3, 3, [0, 1, 2]],
    ["random", 3, 4, [0, 1, 2]],
  ])("%s takes of %i frames these %i: %j", (policy, total, most, expected) => {
    expect(indices(total, most, policy)).toEqual(expected);
  });

  test("a random draw is the video's own, and holds every smaller one", () => {
    expect(indices(1000, 16, "random")).toEqual(expect.arrayContaining(indices(1000, 8, "random")));
    expect(indices(1000, 8, "random", undefined, "b")).not.toEqual(indices(1000, 8, "random"));
    expect(indices(1000, 8, "random", { by: 1, of: 3 })).not.toEqual(indices(1000, 8, "random"));
  });

  test("a shift moves frames by its share of the gap, as far as the clip goes", () => {
    expect(indices(91, 4, "uniform", { by: 1, of: 3 })).toEqual([10, 40, 70, 90]);
    expect(indices(91, 4, "uniform", { by: 2, of: 3 })).toEqual([20, 50, 80, 90]);
  });

  test.each(["uniform", "dense-start", "random"])("%s always gives distinct frames of the clip, in order", (policy) => {
    const cases = range(24).flatMap((total) =>
      range(24).flatMap((most) => range(4).map((by) => [total + 1, most + 1, by])),
    );
    const wrong = cases.filter(([total, most, by]) => {
      const taken = indices(total, most, policy, { by, of: 4 });
      const rises = taken.every((index, place) => index > (taken[place - 1] ?? -1) && index < total);
      return !rises || taken.length !== Math.min(total, most);
    });
    expect(wrong).toEqual([]);
  });
});

test.each([
  [1280, 720, 151_200, 1, 518, 291],
  [720, 1280, 151_200, 1, 291, 518],
  [1280, 720, 151_200, 2, 518, 290],
  [840, 720, 151_200, 1, 420, 360],
  [321, 241, 151_200, 1, 321, 241],
  [8000, 2, 1000, 1, 1000, 1],
])("%i×%i within %i pixels, in steps of %i, is %i×%i", (width, height, pixels, step, across, down) => {
  expect(sizeWithin({ width, height }, pixels, step)).toEqual({ width: across, height: down });
});

test("the matched grid asks a clip's questions together under each budget, in the paper's words", () => {
  const { plan } = planOf({}, [item("q", "a"), item("r", "a")]);
  const [{ clips, trials }] = plan.groups;
  expect(trials.map(({ item, condition }) => `${item} ${condition}`).join()).toBe(
    "q text,r text,q 16f,r 16f,q 32f,r 32f,q 64f,r 64f",
  );
  expect(clips.map(({ frames }) => frames)).toEqual([16, 32, 64]);
  const text =
    "Select the best answer to the following multiple-choice question based on the video.\n" +
    "Respond with only the letter (A, B) of the correct option.\n\nq?\nA. Cup\nB. Hat";
  expect(trials[0].messages[1].parts).toEqual([{ text }]);
  expect(trials[4].messages[1].parts).toEqual([{ clip: 1, probe: true }, { text }]);
  expect(plan.warnings).toEqual([]);
});

test("an open-ended dialogue has its frames before its first turn", () => {
  const history = [{ question: "Who?", answer: "A cook." }];
  const { plan, settings } = planOf({ budgets: ["4f"] }, [item("q", "a", { options: [], truth: "Soup", history })]);
  expect(settings.maxTokens).toBe(256);
  expect(plan.groups[0].trials[0].messages.slice(1).map(({ parts }) => parts)).toEqual([
    [{ clip: 0, probe: true }, { text: "Who?" }],
    [{ text: "A cook." }],
    [{ text: "q?" }],
  ]);
});

test("clips come in a seeded order, whatever the order of the rows, and a limit keeps the first", () => {
  const items = range(12).map((number) => item(`q${number}`, `v${number}`));
  const order = (settings, rows = items) => planOf(settings, rows).plan.groups.map(({ clips }) => clips[0].video);
  expect(order({}, items.toReversed())).toEqual(order({}));
  expect(order({ seed: 1 })).not.toEqual(order({}));
  expect(order({ limitClips: 3 })).toEqual(order({}).slice(0, 3));
  expect(planOf({ limitClips: 3 }, items).plan.items).toHaveLength(3);
});

test("a rate is counted for each item, within what its source holds", () => {
  const items = [item("whole", "a"), item("part", "a", { clip: { video: "a", start: 50, end: 99 } })];
  const rates = (source) => Object.fromEntries(planOf({ budgets: ["2fps", "8f"], source }, items).plan.framesByRate);
  expect(rates("raw")).toEqual({ whole: { "2fps": 120 }, part: { "2fps": 20 } });
  expect(rates("cache")).toEqual({ whole: { "2fps": 60 }, part: { "2fps": 10 } });
});

test.each([
  [
    { budgets: ["16f", "64f", "128f", "64f/random"], source: "cache" },
    {},
    /^64f, 128f, 64f\/random are the same input on 1 clip \(a\)/,
  ],
  [{ budgets: ["16f", "16f@302k"] }, { width: 320, height: 240 }, /^16f, 16f@302k are the same input/],
  [{ budgets: ["16f", "64f"] }, { frameCount: 40 }, /^64f asks for more frames than there are in 1 clip \(a\)/],
])("%j on %j is flagged", (settings, a, message) => {
  expect(planOf(settings, undefined, { a }).plan.warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(message),
  ]);
});

test("the ceiling leaves budgets out by name, and the repeat control matches what is left", () => {
  const budgets = ["text", "16f", "32f", "64f", "128f", "2fps"];
  const { plan } = planOf({ budgets, frameCeiling: 64, repeatControl: "32f" });
  expect(plan.conditions).toEqual(["text", "16f", "32f", "64f", "32f/shift-1", "32f/shift-2"]);
  expect(plan.groups[0].clips.at(-1).sampling.shift).toEqual({ by: 2, of: 3 });
  expect(plan.warnings[0].message).toMatch(/64 frames, and so left out: 128f, 2fps \(up to 120 frames\)\./);
});

test.each([
  [{ repeatControl: "8f" }, /must be one of .*: 16f, 32f, 64f/],
  [{ repeatControl: "text" }, /must be one of/],
  [{ repeatControl: "64f", frameCeiling: 32 }, /within the ceiling: 16f, 32f/],
  [{ repeatControl: "8f", budgets: ["text", "8f"] }, /two budgets or more/],
  [{ frameCeiling: 8 }, /leaves out every budget/],
  [{ budgets: ["8f", "2fps"] }, /rules out 2fps \(up to 14,400 frames\)/],
])("%j is refused", (settings, message) => {
  expect(() => planOf(settings, undefined, { a: { duration: 7200, frameCount: 216_000 } })).toThrow(
    expect.objectContaining({ problems: [expect.objectContaining({ message: expect.stringMatching(message) })] }),
  );
});

test("the estimate counts the frames that there are, and its largest trial has the most pixels", () => {
  const items = [item("q", "a"), item("r", "b")];
  const { plan, settings } = planOf({ budgets: ["text", "48f@302k", "64f"] }, items, { b: { frameCount: 10 } });
  expect(estimatePlan(plan, settings)).toMatchObject({
    trials: 6,
    framesSent: 132,
    largestTrial: { clips: 1, frames: 48, frameWidth: 733, frameHeight: 412 },
  });
});
