import { describe, expect, it } from "vitest";
import { answerOf, findQuestion } from "../../../calibration/questions.ts";
import { planSuite } from "../../../calibration/suite.ts";
import { drawTitles, MAX_CLIPS } from "../../../calibration/titles.ts";
import { groupBy, range } from "../../../core/collections.ts";
import { seededRandom } from "../../../core/statistics/random.ts";

const rowsOf = (clips, seed) => planSuite(clips, seed).flatMap(({ rows }) => rows);
const sizes = (rows, keyOf) => [...groupBy(rows, keyOf).values()].map(({ length }) => length).sort((a, b) => a - b);

describe.each([0, 1, 2024])("the suite of seed %i", (seed) => {
  it("balances tasks, and letters overall and within each task", () => {
    const rows = rowsOf(40, seed);
    expect(sizes(rows, ({ task }) => task)).toEqual([20, 20, 20, 20, 20, 20]);
    expect(sizes(rows, ({ answer }) => answer)).toEqual([30, 30, 30, 30]);
    for (const ofTask of groupBy(rows, ({ task }) => task).values()) {
      expect(sizes(ofTask, ({ answer }) => answer)).toEqual([5, 5, 5, 5]);
    }
  });

  it("holds each of 120 evenly spaced difficulties once", () => {
    const difficulties = rowsOf(40, seed).map(({ question }) => findQuestion(question).difficulty);
    expect(difficulties.sort((a, b) => a - b)).toEqual(range(120).map((rank) => (rank + 0.5) / 120));
  });

  it("names one clip in each question, and gives four different options, once the adjectives have run out", () => {
    const probes = planSuite(1100, seed).slice(900);
    for (const { scene, rows } of probes) {
      for (const { question, options, answer } of rows) {
        const { title, topic } = findQuestion(question);
        expect(title).toBe(scene.title);
        expect(new Set(options).size).toBe(4);
        expect(options["ABCD".indexOf(answer)]).toBe(answerOf(scene, topic));
      }
    }
  });
});

it("has a title for each clip of the largest suite", () => {
  expect(new Set(drawTitles(MAX_CLIPS, seededRandom(0))).size).toBe(MAX_CLIPS);
});

it("depends on the seed alone", () => {
  expect(planSuite(5, 7)).toEqual(planSuite(5, 7));
  expect(planSuite(5, 7)).not.toEqual(planSuite(5, 8));
});
