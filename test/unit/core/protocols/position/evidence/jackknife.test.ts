import { describe, expect, test } from "vitest";
import { groupBy, range } from "../../../../../../core/base/collections.ts";
import { EXAMPLE, EXAMPLE_CURVE, simulate } from "../../../../../../core/protocols/position/evidence/simulation.ts";
import { normalQuantile, studentCdf, studentQuantile } from "../../../../../../core/statistics/distributions.ts";
import { jackknife, MIN_CLIPS, marginOf, pairedJackknife } from "../../../../../../core/statistics/jackknife.ts";
import { mean, variance } from "../../../../../../core/statistics/summary.ts";

const alone = ([accuracy]) => accuracy;
const firstRs = ([base, first]) => (100 * first) / base;
const oneEach = (rows) => rows.map((scores, index) => ({ item: `${index}`, clip: `${index}`, task: "all", scores }));

function curveOf(items) {
  const tasks = [...groupBy(items, ({ task }) => task).values()];
  return items[0].scores.map((_, at) => 100 * mean(tasks.map((own) => mean(own.map(({ scores }) => scores[at])))));
}

test("the distributions agree with printed tables", () => {
  expect(studentQuantile(0.975, 9)).toBeCloseTo(2.262157, 5);
  expect(studentQuantile(0.9875, 1000)).toBeCloseTo(2.2448, 3);
  expect(studentCdf(-2.228139, 10)).toBeCloseTo(0.025, 6);
  expect(normalQuantile(0.8)).toBeCloseTo(0.841621, 5);
});

describe("the jackknife", () => {
  test("gives a mean its textbook interval, with fractional scores too", () => {
    const scores = range(10).map((index) => index / 10);
    const estimate = jackknife(oneEach(scores.map((score) => [score])))(alone);
    expect(estimate.value).toBeCloseTo(45, 9);
    expect(estimate.corrected).toBeCloseTo(45, 9);
    expect(marginOf(estimate, 0.975)).toBeCloseTo(2.262157 * 100 * Math.sqrt(variance(scores) / 9), 4);
  });

  test("equals deleting each clip and starting afresh, also where a task lives in one clip", () => {
    const items = simulate({ ...EXAMPLE, items: 80 }, 1).map((item) =>
      item.clip === "clip-3" ? { ...item, task: "rare" } : item,
    );
    const clips = [...new Set(items.map(({ clip }) => clip))];
    const values = clips.map((gone) => firstRs(curveOf(items.filter(({ clip }) => clip !== gone))));
    const estimate = jackknife(items)(firstRs);
    expect(estimate.value).toBeCloseTo(firstRs(curveOf(items)), 9);
    expect(estimate.standardError).toBeCloseTo(Math.sqrt((clips.length - 1) * variance(values)), 9);
  });

  test("takes the noise out of P_var", () => {
    const pVar = ([base, ...rest]) => variance(rest.map((accuracy) => (100 * accuracy) / base));
    const estimates = range(100).map((seed) => jackknife(simulate({ ...EXAMPLE, items: 300 }, seed))(pVar));
    expect(mean(estimates.map(({ value }) => value))).toBeGreaterThan(4);
    expect(Math.abs(mean(estimates.map(({ corrected }) => corrected)))).toBeLessThan(0.7);
  });

  test("gives exactly no error where no clip matters", () => {
    const estimate = jackknife(oneEach(range(30).map((index) => [index / 30, index / 30])))(firstRs);
    expect(estimate.standardError).toBe(0);
    expect(estimate.corrected).toBe(estimate.value);
  });

  test("gives no estimate for too few clips, or when one clip holds all the accuracy alone", () => {
    expect(jackknife([])(alone)).toBeUndefined();
    expect(jackknife(oneEach(range(MIN_CLIPS - 1).map((index) => [index % 2])))(alone)).toBeUndefined();
    expect(jackknife(oneEach(range(49).map((index) => [index === 7 ? 0.7 : 0, 1])))(firstRs)).toBeUndefined();
  });

  test("pairs two runs, which takes the items' own ease out of the error", () => {
    const [baseline, candidate] = [simulate(EXAMPLE, 1), simulate({ ...EXAMPLE, curve: EXAMPLE_CURVE }, 1, 1)];
    const middle = (curve) => curve[5];
    const paired = pairedJackknife(baseline, candidate)(middle);
    expect(paired.value).toBeCloseTo(middle(curveOf(candidate)) - middle(curveOf(baseline)), 9);
    expect(paired.standardError).toBeLessThan(jackknife(candidate)(middle).standardError);
    expect(() => pairedJackknife(baseline, candidate.toReversed())).toThrow("same items");
  });
});
