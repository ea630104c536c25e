import { describe, expect, it } from "vitest";
import { reply } from "../../../calibration/model.ts";
import { plantedGrid } from "../../../calibration/planted-grid.ts";
import { FULL_CLIPS, SMALL_CLIPS } from "../../../calibration/probes/draw.ts";
import { planSuite } from "../../../calibration/probes/suite.ts";
import { readFrame } from "../../../calibration/read-frame.ts";
import { fillPrompt } from "../../../core/evaluation/prompt.ts";
import { BUDGET_STYLE } from "../../../core/protocols/budget/settings.ts";
import { resolveSettings } from "../../../core/protocols/settings.ts";
import { jpegsOf } from "./client.ts";

const probes = planSuite(40, 0);
const trajectories = (conditions, format) =>
  plantedGrid(probes, conditions, format).map(({ scores }) => scores.join(""));
const count = (all, pattern) => all.filter((trajectory) => pattern.test(trajectory)).length;

describe.each([
  [["text", "2f", "4f", "8f"], SMALL_CLIPS],
  [["text", "16f", "32f", "64f"], FULL_CLIPS],
])("the plant on %j", (grid, format) => {
  const planted = trajectories(grid, format);

  it("rises with every budget, and yet has every class of trajectory", () => {
    const correct = grid.map((_, column) => planted.filter((trajectory) => trajectory[column] === "1").length);
    for (const column of [1, 2, 3]) expect(correct[column]).toBeGreaterThan(correct[column - 1]);
    const classes = new Set(planted.map((trajectory) => trajectory.replace(/(.)\1+/g, "$1")));
    expect([...classes].sort()).toEqual(["0", "01", "010", "0101", "1", "10", "101", "1010"]);
  });

  it("loses and recovers items by sampling, loses by resolution, and flips as many each way by a shift", () => {
    const sampling = trajectories([grid[1], `${grid[1]}/dense-start`], format);
    expect(Math.min(count(sampling, /01/), count(sampling, /10/))).toBeGreaterThan(0);
    const resolution = trajectories([grid[2], `${grid[2]}@38k`], format);
    expect([count(resolution, /01/), count(resolution, /10/) > 0]).toEqual([0, true]);
    const noise = trajectories([grid[2], `${grid[2]}/shift-1`], format);
    expect(count(noise, /01/)).toBeGreaterThan(0);
    expect(count(noise, /10/)).toBe(count(noise, /01/));
  });
});

it("answers a budget from the pixels, guesses without them, and still names a fault", async () => {
  const [{ scene, rows }, other] = probes;
  const row = { ...rows[0], options: ["red", "green", "blue"] };
  const prompt = fillPrompt(resolveSettings({ protocol: "budget" }).prompt, row, BUDGET_STYLE);
  const ask = async (shown) =>
    reply({ curve: "stable" }, prompt, await Promise.all((await jpegsOf(shown, 2)).map(readFrame)));

  const [sure, blind] = [await ask({ ...scene, colour: "blue" }), reply({ curve: "stable" }, prompt, [])];
  expect([sure.text, (await ask({ ...scene, colour: "red" })).text]).toEqual(["C", "A"]);
  expect(sure.probabilities.A + sure.probabilities.B + sure.probabilities.C).toBeCloseTo(1, 12);
  expect(blind.probabilities[blind.text]).toBeLessThan(sure.probabilities.C);
  expect(await ask(other.scene)).toEqual({ text: "No frame shows that scene." });
});
