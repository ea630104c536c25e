import { expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { estimatePlan } from "../../../../../core/protocols/estimate.ts";
import { planEvaluation } from "../../../../../core/protocols/plan.ts";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";
import { requestCounter } from "../../../../../core/studies/sweep/sharing.ts";

function inputOf(count, choices) {
  const items = range(count).map((row) => ({
    id: `q${row}`,
    row,
    clip: { video: `${Math.floor(row / 2.7)}.mp4` },
    question: `Question ${row}?`,
    options: ["yes", "no"],
    truth: "A",
    task: "all",
  }));
  return { items, videos: new Map(), choices };
}

const CHOICES = {
  stage: 1,
  firstHalf: [2, 3],
  secondHalf: [3, 4],
  hasLoss: true,
  remedies: ["numbered", "repeated", "both"],
};
const SMALL = { protocol: "explain", positions: 4, lengths: [2, 6], prompt: "{question} {options}" };
const trialsOf = ({ groups }, count) => groups.slice(0, count).flatMap(({ trials }) => trials);
const shown = ({ messages }) => messages.at(-1).parts.map(({ text, probe }) => text ?? (probe ? "PROBE" : "clip"));

test("with the defaults it makes at most 55% of the calls of a full run of 1,177 items", () => {
  const count = requestCounter();
  const [run, explanation] = [{}, { protocol: "explain" }].map((given) => {
    const { plan, settings } = planEvaluation(inputOf(1177), given);
    return count(plan, settings).requests;
  });
  expect(run).toBe(12_947);
  expect(explanation / run).toBeGreaterThan(0.5);
  expect(explanation / run).toBeLessThanOrEqual(0.55);
});

test("only the pointed conditions say where the probe is, and blank shows no other footage", () => {
  const { plan } = planEvaluation(inputOf(60, CHOICES), SMALL);
  const item = plan.items.find(({ strata }) => strata.explain_half === "first");
  const find = (condition) => trialsOf(plan).find((trial) => trial.item === item.id && trial.condition === condition);
  const prompt = `${item.question} (A) yes\n(B) no`;
  const numbered = ["Segment 1:", "clip", "Segment 2:", "PROBE", "Segment 3:", "clip", "Segment 4:", "clip"];
  expect(shown(find("numbered-2"))).toEqual([...numbered, prompt]);
  expect(shown(find("both-2"))).toEqual([`${prompt}\n`, ...numbered, prompt]);
  expect(shown(find("repeated-2"))).toEqual([`${prompt}\n`, "clip", "PROBE", "clip", "clip", prompt]);
  expect(shown(find("pointed-2"))).toEqual([...numbered, "\nThe question is about segment 2.\n", prompt]);
  expect(shown(find("blank-2"))).toEqual(shown(find("pointed-2")));
  const { clips } = plan.groups.find(({ trials }) => trials.includes(find("blank-2")));
  expect(clips.map(({ drawn }) => drawn)).toEqual([undefined, "template", "template", "template"]);
  expect([find("pointed-4"), shown(find("4-of-6")).indexOf("PROBE")]).toEqual([undefined, 3]);
});

test("the flags of a remedy make an ordinary run send what was tried, and leave the probe alone as it was", () => {
  const tried = trialsOf(planEvaluation(inputOf(60, CHOICES), SMALL).plan);
  const run = planEvaluation(inputOf(60), {
    positions: 4,
    prompt: SMALL.prompt,
    numberSegments: true,
    repeatQuestion: true,
  });
  const { item, messages } = tried.find(({ condition }) => condition === "both-3");
  const own = (trials, condition) =>
    trials.find((trial) => trial.item === item && trial.condition === condition).messages;
  expect([own(trialsOf(run.plan), "3"), own(trialsOf(run.plan), "alone")]).toEqual([messages, own(tried, "alone")]);
});

test("each stage begins with the settled trials of the one before, and none exceeds the first estimate", () => {
  const stages = [undefined, CHOICES, { ...CHOICES, stage: 2, remedy: "numbered" }].map(
    (choices) => planEvaluation(inputOf(60, choices), SMALL).plan,
  );
  const settled = stages.map((plan) => trialsOf(plan, plan.stage.settledGroups));
  expect(settled[0]).toHaveLength(60 * 5);
  expect(settled[1].slice(0, settled[0].length)).toEqual(settled[0]);
  expect(settled[2].slice(0, settled[1].length)).toEqual(settled[1]);
  expect(settled[2]).toHaveLength(estimatePlan(stages[0], resolveSettings(SMALL)).trials);
  expect(new Set(settled[2].map(({ item, condition }) => `${item} ${condition}`)).size).toBe(settled[2].length);
  expect(settled[2].filter(({ condition }) => !stages[0].conditions.includes(condition))).toEqual([]);
});

test("without a loss, only the lengths follow", () => {
  const { plan } = planEvaluation(inputOf(60, { ...CHOICES, hasLoss: false, remedies: [] }), SMALL);
  expect([plan.stage.settledGroups, trialsOf(plan).length]).toEqual([undefined, 60 * (5 + 2 + 3)]);
});

test("a clip keeps its half when more items are asked", () => {
  const halves = (explainItems) =>
    planEvaluation(inputOf(200), { ...SMALL, explainItems }).plan.items.map(
      ({ id, strata }) => `${id} ${strata.explain_half}`,
    );
  expect(halves(60).length).toBeLessThan(63);
  expect(halves(200)).toEqual(expect.arrayContaining(halves(60)));
});

test.each([
  [{ protocol: "explain", delivery: "mp4" }, "delivery"],
  [{ protocol: "explain", blind: true }, "blind"],
  [{ protocol: "explain", lengths: [1] }, "lengths.0"],
  [{ numberSegments: true, delivery: "mp4" }, "numberSegments"],
  [{ repeatQuestion: true, blind: true }, "blind"],
])("%j is refused", (settings, field) => {
  expect(() => resolveSettings(settings)).toThrow(
    expect.objectContaining({ problems: [expect.objectContaining({ field })] }),
  );
});
