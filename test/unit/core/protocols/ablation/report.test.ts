import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { simulatedAblation } from "../../../../../bench/ablation-simulation.ts";
import { reply } from "../../../../../calibration/model.ts";
import { DIRECTIONS } from "../../../../../calibration/probes/scene.ts";
import { planSuite } from "../../../../../calibration/probes/suite.ts";
import { range } from "../../../../../core/base/collections.ts";
import { compare } from "../../../../../core/comparison/compare.ts";
import { fillPrompt } from "../../../../../core/evaluation/prompt.ts";
import { subsetTable } from "../../../../../core/formats/subset-table.ts";
import { BUDGET_STYLE } from "../../../../../core/protocols/budget/settings.ts";
import { buildReport } from "../../../../../core/protocols/report.ts";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";
import { analyze } from "../../../../support/analyze.ts";
import { NO_PROVENANCE, refusalOf } from "../../../../support/data/sides.ts";
import { scratch } from "../../../../support/scratch.ts";

const CONDITIONS = ["full", "text", "single", "shuffled", "reversed"];
const inputOf = (results) => ({ kind: "trials", results, provenance: NO_PROVENANCE, warnings: [] });
const verdictsOf = ({ effects }) => effects.map(({ verdict }) => verdict).join(" ");

/** `counts` gives the items that have each row of marks, such as "10011" for the five conditions. */
function marked(counts) {
  const rows = Object.entries(counts).flatMap(([marks, count]) => Array(count).fill(marks));
  return rows.flatMap((marks, row) =>
    [...marks].map((mark, column) => ({
      item: `q${String(row).padStart(3, "0")}`,
      clip: `v${row}`,
      task: "all",
      condition: CONDITIONS[column],
      outcome: mark === "1" ? "correct" : "wrong",
      question: "Which?",
      options: ["Cup", "Hat", "Key", "Pen"],
      truth: "ABCD"[row % 4],
    })),
  );
}

describe("the calibration model's vision is found", () => {
  const ORDERS = { full: [0, 1, 2, 3], text: [], single: [2], shuffled: [2, 0, 3, 1], reversed: [3, 2, 1, 0] };
  const { prompt } = resolveSettings({ protocol: "ablation" });

  function ablationOf(vision) {
    const results = planSuite(80, 0).flatMap(({ scene: { direction, ...still }, rows }) => {
      const { x, y } = DIRECTIONS[direction];
      const frameAt = (step) => ({
        sighting: { ...still, centre: { x: 5 * step * x, y: 5 * step * y }, moment: step },
      });
      return rows.flatMap((row) =>
        Object.entries(ORDERS).map(([condition, order]) => {
          const { text: choice } = reply(
            { curve: "stable", vision },
            fillPrompt(prompt, row, BUDGET_STYLE),
            order.map(frameAt),
          );
          const { id: item, video: clip, task, options, answer: truth } = row;
          return {
            item,
            clip,
            task,
            options,
            truth,
            choice,
            condition,
            outcome: choice === truth ? "correct" : "wrong",
          };
        }),
      );
    });
    return buildReport(inputOf(results));
  }

  test.each([
    ["ordered", "matters matters matters matters", /it uses the video \(.*and the direction of time \(/],
    ["no-order", "matters matters small small", /under 5 points from the frames' order and the direction of time/],
    ["one-frame", "matters small small small", /it uses the video \([\d.]+ points\); it gains under 5 points/],
    ["blind", "uninformative uninformative uninformative uninformative", /cannot be told from guessing/],
  ])("%s", (vision, verdicts, summary) => {
    const report = ablationOf(vision);
    expect([report.protocol, verdictsOf(report.ablation)]).toEqual(["ablation", verdicts]);
    expect(report.summary).toMatch(summary);
  });

  test("order matters in the task on motion alone", () => {
    const { byTask } = ablationOf("ordered").ablation;
    expect(byTask.filter(({ effects }) => effects[2].verdict === "matters").map(({ task }) => task)).toEqual(["AR"]);
  });
});

test("an effect is the paired difference from `full`, with its flips both ways", () => {
  const { ablation } = buildReport(inputOf(marked({ 11111: 60, 10001: 20, 10111: 8, "00011": 12 })));
  expect(ablation.conditions.map(({ condition, accuracy }) => [condition, accuracy])).toEqual(
    CONDITIONS.map((condition, column) => [condition, [88, 60, 68, 80, 100][column]]),
  );
  expect(ablation.effects).toMatchObject([
    { factor: "vision", condition: "text", difference: 28, lost: 28, gained: 0, verdict: "matters" },
    { factor: "frames", condition: "single", difference: 20, lost: 20, gained: 0, verdict: "matters" },
    { factor: "order", condition: "shuffled", difference: 8, lost: 20, gained: 12, verdict: "undecided" },
    { factor: "direction", condition: "reversed", difference: -12, lost: 0, gained: 12, verdict: "small" },
  ]);
  // The standard error of 100 paired marks, times Student's t at 0.05 ÷ 4 and at 0.05.
  const error = Math.sqrt((0.32 - 0.08 ** 2) / 99) * 100;
  expect(ablation.effects[2].lowerBound).toBeCloseTo(8 - 2.276 * error, 2);
  expect(ablation.effects[2].upperBound).toBeCloseTo(8 + 1.6604 * error, 2);
  expect(ablation.chanceAccuracy).toBeCloseTo(25);
});

test("a few clips that agree do not show that an effect is small", () => {
  const verdicts = (clips) => verdictsOf(buildReport(inputOf(marked({ 10111: clips }))).ablation);
  expect([9, 58, 59].map(verdicts)).toEqual([
    "undecided undecided undecided undecided",
    "matters undecided undecided undecided",
    "matters small small small",
  ]);
});

test("bare marks that no condition changes show that the video is not used", () => {
  const results = marked({ 11111: 60, "00000": 40 }).map(({ options: _options, truth: _truth, ...trial }) => trial);
  const { ablation } = buildReport(inputOf(results));
  expect([verdictsOf(ablation), ablation.chanceAccuracy]).toEqual(["small small small small", expect.closeTo(25)]);
});

test("an evaluation that was stopped before any result has an empty report", () => {
  const provenance = { ...NO_PROVENANCE, settings: resolveSettings({ protocol: "ablation" }), stopped: true };
  expect(buildReport({ ...inputOf([]), provenance })).toMatchObject({ complete: false, ablation: { items: 0 } });
});

test("noise is seldom an effect", () => {
  const verdicts = range(200).map((seed) => simulatedAblation(300, 0, seed).effects[0].verdict);
  expect(verdicts.filter((verdict) => verdict !== "small" && verdict !== "undecided").length).toBeLessThanOrEqual(6);
  expect(simulatedAblation(1177, 10, 0).effects[0].verdict).toBe("matters");
});

test("a failed trial leaves its item out of every condition", () => {
  const results = marked({ 11111: 20, 10000: 1 }).map((trial) =>
    trial.item === "q000" && trial.condition === "shuffled" ? { ...trial, outcome: "failed" } : trial,
  );
  expect(buildReport(inputOf(results))).toMatchObject({
    complete: false,
    itemsLeftOut: 1,
    ablation: { subsetItems: 0 },
  });
});

test("the subset holds the items that are right with `full`, and wrong with no frame, one frame or no order", () => {
  const results = marked({ 10000: 1, 10001: 1, 10010: 1, 10100: 1, 11000: 1, "00000": 1 });
  expect(subsetTable(inputOf(results)).rows.map(({ id }) => id)).toEqual(["q000", "q001"]);
  expect(refusalOf(() => subsetTable(inputOf(marked({ 100: 3 })))).reason).toBe("NO_SUBSET");
});

test("the default gate judges `full` alone, and a rule can ask for an effect", () => {
  const [baseline, candidate] = [{ 11111: 80 }, { 10000: 80 }].map((counts) => inputOf(marked(counts)));
  const { gate, overall } = compare({ baseline, candidate });
  expect([gate.verdict, overall.ablation.orderEffect.difference]).toEqual(["pass", expect.closeTo(100)]);
  expect(compare({ baseline, candidate: inputOf(marked({ 11111: 50, "01111": 30 })) }).gate.verdict).toBe("fail");
  const usesOrder = (side) => compare({ candidate: side, gate: { rules: [{ metric: "orderEffect", min: 10 }] } });
  expect([baseline, candidate].map((side) => usesOrder(side).gate.verdict)).toEqual(["fail", "pass"]);
});

test("`analyze` reads a table with some of the conditions, and refuses one without `full`", async () => {
  const path = join(scratch(), "results.csv");
  const analyzed = async (first) => {
    const rows = range(20).map((row) => `q${row},v${row},${first},1\nq${row},v${row}, Shuffled ,${row % 2}\n`);
    await writeFile(path, `item,clip,condition,correct\n${rows.join("")}`);
    return analyze(path);
  };
  expect((await analyzed("FULL")).stdout).toMatch(/Order \(full − shuffled\) +\+50\.00 .* 10 +0 +matters/);
  await expect(analyzed("single")).rejects.toThrow(/with "full"/);
});
