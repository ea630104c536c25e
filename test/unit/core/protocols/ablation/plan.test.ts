import { expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { indicesIn } from "../../../../../core/evaluation/frame-order.ts";
import { estimatePlan } from "../../../../../core/protocols/estimate.ts";
import { planEvaluation } from "../../../../../core/protocols/plan.ts";
import { refusalOf } from "../../../../support/data/sides.ts";

/** One question for each clip, of these numbers of frames. */
function planOf(frameCounts, settings = {}) {
  const items = frameCounts.map((_, row) => {
    const clip = { video: `v${row}` };
    return { id: `q${row}`, row, clip, question: "Which?", options: ["Cup", "Hat"], truth: "A", task: "all" };
  });
  const shapes = frameCounts.map((frameCount, row) => [
    `v${row}`,
    { duration: 9, frameCount, width: 640, height: 480 },
  ]);
  return planEvaluation({ items, videos: new Map(shapes) }, { protocol: "ablation", ...settings });
}

function shown({ clips, trials }, wanted) {
  const { messages } = trials.find(({ condition }) => condition === wanted);
  return messages.map(({ role, parts }) => [role, parts.map(({ clip, text }) => text ?? clips[clip])]);
}

function orderOf(group, condition) {
  const [{ order, frames }] = shown(group, condition).at(-1)[1];
  return order && indicesIn(order, frames);
}

test("one sample of frames is shown five ways", () => {
  const { plan, settings } = planOf([90], { ablationFrames: 5 });
  expect(plan.conditions).toEqual(["full", "text", "single", "shuffled", "reversed"]);
  const [group] = plan.groups;
  expect(["full", "single", "reversed"].map((name) => orderOf(group, name))).toEqual([undefined, [2], [4, 3, 2, 1, 0]]);
  expect(orderOf(group, "shuffled").toSorted()).toEqual(range(5));
  expect(estimatePlan(plan, settings)).toMatchObject({ trials: 5, framesSent: 16, largestTrial: { frames: 5 } });
});

test("`full` and `text` are what a budget run of the same size asks", () => {
  const [own] = planOf([90]).plan.groups;
  const [other] = planOf([90], { protocol: "budget", budgets: ["text", "16f"] }).plan.groups;
  expect([shown(own, "full"), shown(own, "text")]).toEqual([shown(other, "16f"), shown(other, "text")]);
});

test("a shuffle is the clip's and the seed's own, and neither the true order nor its reverse", () => {
  const ordersOf = (seed) =>
    planOf(Array(60).fill(3), { seed })
      .plan.groups.toSorted((a, b) => a.clips[0].video.localeCompare(b.clips[0].video))
      .map((group) => orderOf(group, "shuffled").join(""));
  expect([...new Set(ordersOf(0))].sort()).toEqual(["021", "102", "120", "201"]);
  expect(ordersOf(0)).toEqual(ordersOf(0));
  expect(ordersOf(1)).not.toEqual(ordersOf(0));
});

test("clips that cannot be shuffled are left out and named", () => {
  const { plan } = planOf([2, 8, 90]);
  expect(plan.items.map(({ id }) => id)).toEqual(["q1", "q2"]);
  expect(plan.warnings).toEqual([
    { reason: "CLIPS_TOO_SHORT", message: expect.stringMatching(/^1 clip has fewer than 3 frames.*: v0\.$/) },
    { reason: "FEWER_FRAMES", message: expect.stringMatching(/^1 clip has fewer than 16 frames.*: v1\.$/) },
  ]);
  expect(refusalOf(() => planOf([2])).problems).toEqual([expect.stringContaining("No clip has 3 frames")]);
});

test.each([
  [{ ablationFrames: 2 }, "ablationFrames: must be 3 or more"],
  [{ positions: 4 }, "positions: belongs to the position protocol"],
  [{ protocol: "budget", ablationFrames: 8 }, "ablationFrames: belongs to the ablation protocol"],
])("%j is refused", (settings, problem) => {
  expect(refusalOf(() => planOf([90], settings)).problems).toEqual([expect.stringContaining(problem)]);
});
