import { describe, expect, it } from "vitest";
import { answerOf, findQuestion } from "../../../calibration/probes/questions.ts";
import { planSuite } from "../../../calibration/probes/suite.ts";
import { planBackgrounds, planPassages } from "../../../calibration/probes/surroundings.ts";
import { drawTitles, MAX_CLIPS, placeInRound } from "../../../calibration/probes/titles.ts";
import { groupBy, range } from "../../../core/base/collections.ts";
import { seededRandom } from "../../../core/statistics/random.ts";
import { HABITS, luckOf } from "../../../core/studies/probes/validation-guessing.ts";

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

describe("a blind model", () => {
  const rows = rowsOf(800, 3).map((row) => ({ ...row, right: "ABCD".indexOf(row.answer) }));
  const taking = (pick) => (items) => items.map((item) => ({ options: 4, isRight: pick(item) === item.right }));
  const most = (appeal) =>
    taking(({ options, question }) => {
      const appeals = options.map((option) => appeal(option, options, question));
      return appeals.indexOf(Math.max(...appeals));
    });
  const shared = (a, b) => [...a].filter((letter, place) => letter === b[place]).length;
  const strategies = {
    ...HABITS,
    "always-a": taking(() => 0),
    "first-in-the-alphabet": most((option, all) => all.filter((other) => other > option).length),
    "second-in-order": most((option, all) => Number(all.toSorted()[1] === option)),
    "most-like-the-others": most((option, all) => all.reduce((total, other) => total + shared(option, other), 0)),
    "most-like-the-question": most((option, _, question) => [...option].filter((one) => question.includes(one)).length),
  };

  it.each(Object.keys(strategies))("is at chance by %s, overall and in each task", (name) => {
    for (const items of [rows, ...groupBy(rows, ({ task }) => task).values()]) {
      // Bonferroni over the 63 checks.
      expect(luckOf(strategies[name](items))).toBeGreaterThan(0.05 / 63);
    }
  });
});

it("describes each scene in full, and gives no background or passage a probe's title", () => {
  const [{ scene, description }] = planSuite(1, 0);
  expect(scene).toMatchObject({
    count: 4,
    colour: "green",
    shape: "cross",
    direction: "left",
    side: "left",
    word: "CARS",
  });
  expect(description.answer).toBe("Four green crosses move left. A white sign left of the shapes reads CARS.");
  const titles = [
    ...planBackgrounds(2, 0).flatMap(({ scenes }) => scenes.map(({ title }) => title)),
    ...planPassages(0)
      .join(" ")
      .match(/[A-Z]{5} [A-Z]{5}/g),
  ];
  expect(titles.length).toBeGreaterThan(4000);
  expect(titles.filter((title) => placeInRound(title) !== undefined)).toEqual([]);
});

it("depends on the seed alone", () => {
  expect(planSuite(5, 7)).toEqual(planSuite(5, 7));
  expect(planSuite(5, 7)).not.toEqual(planSuite(5, 8));
});
