import { describe, expect, it } from "vitest";
import { PATTERN_NAMES, parseCurve, plantedCurve } from "../../../calibration/curves.ts";
import { reply } from "../../../calibration/model.ts";
import { planSuite } from "../../../calibration/probes/suite.ts";
import { readFrame } from "../../../calibration/read-frame.ts";
import { groupBy, range } from "../../../core/base/collections.ts";
import { fitCurve, patternOf } from "../../../core/protocols/position/pattern.ts";
import { seededRandom } from "../../../core/statistics/random.ts";
import { mean } from "../../../core/statistics/summary.ts";
import { jpegsOf, promptOf } from "./client.ts";

describe.each([
  { seed: 0, frames: 3 },
  { seed: 31, frames: 2 },
])("the default suite of seed $seed, at $frames frames a clip", async ({ seed, frames }) => {
  const clips = await Promise.all(
    planSuite(40, seed).map(async ({ scene, rows }) => ({
      rows,
      readings: await Promise.all((await jpegsOf(scene, frames)).map(readFrame)),
    })),
  );

  /** The unweighted mean over tasks, with the probe after `before` of its backgrounds. */
  function accuracy(curve, segments, before) {
    const trials = clips.flatMap((probe, index) => {
      const others = seededRandom(seed, index).shuffled(clips.filter((clip) => clip !== probe));
      const context = others.slice(0, segments - 1).toSpliced(before, 0, probe);
      const sent = context.flatMap(({ readings }) => readings);
      return probe.rows.map((row) => ({
        ...row,
        score: Number(reply({ curve }, promptOf(row), sent).text === row.answer),
      }));
    });
    return mean([...groupBy(trials, ({ task }) => task).values()].map((rows) => mean(rows.map(({ score }) => score))));
  }

  function measure(curve, positions) {
    const alone = accuracy(curve, 1, 0);
    expect(alone).toBeCloseTo(0.9, 9);
    const scores = range(positions).map((before) => (100 * accuracy(curve, positions, before)) / alone);
    const errors = plantedCurve(curve, positions).map((planted, index) => Math.abs(planted - scores[index]));
    // Half a question, of the 108 that are right alone.
    expect(Math.max(...errors)).toBeLessThan(0.47);
    return scores;
  }

  it.each(PATTERN_NAMES)("gives back %s by the paper's rule", (pattern) => {
    expect(patternOf(fitCurve(range(10), measure(pattern, 10)))).toBe(pattern);
  });

  it.each([2, 3, 20])("gives back a list of scores at %i positions", (positions) => {
    expect(measure([111, 0, 63.7], positions)).toHaveLength(positions);
  });
});

it("stretches a list over the positions", () => {
  expect(plantedCurve([100, 80, 90], 3)).toEqual([100, 80, 90]);
  expect(plantedCurve([100, 80, 90], 5)).toEqual([100, 90, 80, 85, 90]);
  expect(plantedCurve([100, 80, 90], 2)).toEqual([100, 90]);
});

it("reads a curve's name or its scores", () => {
  expect(parseCurve("volatile")).toBe("volatile");
  expect(parseCurve("100, 80.5,0")).toEqual([100, 80.5, 0]);
});

it.each(["", "wavy", "90", "90,,80", "90,x", "90,-1", "90,112"])("refuses the curve %j", (text) => {
  expect(() => parseCurve(text)).toThrow(/A curve is one of stable, /);
});
