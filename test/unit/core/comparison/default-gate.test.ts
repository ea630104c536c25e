// What a person would say of each pair.
import { expect, test } from "vitest";
import { changed, FLAT } from "../../../../bench/gate-simulation.ts";
import { range } from "../../../../core/base/collections.ts";
import { compare } from "../../../../core/comparison/compare.ts";
import { seededRandom } from "../../../../core/statistics/random.ts";
import { edited, NO_PROVENANCE, refusalOf, sideOf } from "../../../support/data/sides.ts";

const model = (scenario, run = 0) => sideOf({ items: 1177, ...scenario, run });
const levels = (alone, inContext) =>
  changed(
    () => alone,
    (_, position) => (typeof inContext === "number" ? inContext : inContext(position)),
  );
const pair = (from, to) => compare({ baseline: model(from), candidate: model(to, 1) });
const reasonsOf = ({ warnings }) => warnings.map(({ reason }) => reason);
const numberOf = ({ item }) => Number(item.slice(5));
const marked = (isRight) => ({ outcome: isRight ? "correct" : "wrong", score: Number(isRight) });
const SOUND = model({});

test("it checks accuracy alone and in context, and then each position and task", () => {
  const { verdict, checks } = compare({ baseline: SOUND, candidate: model({}, 1) }).gate;
  const named = (role) => checks.filter((check) => check.role === role).map(({ name }) => name);
  expect([verdict, named("main")]).toEqual(["pass", ["S_meta", "Mean accuracy"]]);
  expect(named("part")).toEqual([
    ...range(10).map((index) => `Accuracy at position ${index + 1}`),
    ...["AP", "AR", "CP", "OCR", "OR", "RR"].map((task) => `Mean accuracy in ${task}`),
  ]);
});

test.each([
  ["everywhere", levels(72, 68), levels(90, 72)],
  ["only at the last positions", levels(80, 60), levels(80, (position) => (position > 7 ? 78 : 60))],
])("a model that is better %s passes, and its bias is said to have grown", (_, from, to) => {
  const comparison = pair(from, to);
  expect([comparison.gate.verdict, reasonsOf(comparison)]).toEqual(["pass", ["BIAS_GREW"]]);
});

test.each(["text", "16f"])("a model that is better only under %s passes", (improved) => {
  const gridOf = (isBetter) => ({
    provenance: NO_PROVENANCE,
    results: range(800).flatMap((index) =>
      Object.entries({ text: 0.3, "16f": 0.45, "64f": 0.5 }).map(([condition, accuracy]) => {
        const luck = seededRandom(index, condition).next();
        const isRight = luck < accuracy + (isBetter && condition === improved ? 0.45 : 0);
        return { item: `q${index}`, clip: `v${index}`, task: "any", condition, ...marked(isRight) };
      }),
    ),
  });
  const comparison = compare({ baseline: gridOf(false), candidate: gridOf(true) });
  expect(comparison.overall.budget.confusion.difference).toBeGreaterThan(5);
  expect(comparison.gate.verdict).toBe("pass");
});

test("against a baseline that always says A, accuracies decide, and rules on RS do not", () => {
  const truthOf = (trial) => ({ truth: "ABCD"[numberOf(trial) % 4], options: ["a", "b", "c", "d"] });
  const baseline = edited(SOUND, (trial) => ({ ...truthOf(trial), choice: "A", ...marked(numberOf(trial) % 4 === 0) }));
  const candidate = edited(model({ curve: FLAT.map(() => 80) }), truthOf);
  const comparison = compare({ baseline, candidate });
  expect([comparison.gate.verdict, reasonsOf(comparison)]).toEqual(["pass", []]);
  expect(compare({ baseline, candidate, gate: { rules: [{ metric: "pMean" }] } }).gate.verdict).toBe("inconclusive");
});

test("one task of 20 that falls from 76% to 0% fails, and does not pass where it is too small to fail", () => {
  const tasks = range(20).map((index) => ({ task: `task ${index}`, size: 1, accuracy: 76 }));
  const gateOf = (size) => {
    const baseline = model({ tasks: tasks.with(0, { ...tasks[0], size }) });
    return compare({ baseline, candidate: edited(baseline, ({ task }) => task === "task 0" && marked(false)) }).gate;
  };
  expect(gateOf(1)).toMatchObject({ verdict: "fail", summary: expect.stringContaining("Mean accuracy in task 0") });
  expect(gateOf(0.14)).toMatchObject({
    verdict: "inconclusive",
    summary: expect.stringContaining("Mean accuracy in task 0"),
  });
});

test("one position of 40 that loses 12 points does not pass", () => {
  const curve = range(40).map(() => 100);
  const { gate } = pair({ curve }, { curve: curve.with(17, 100 * (1 - 12 / 65)) });
  expect(gate).toMatchObject({ verdict: "fail", summary: expect.stringContaining("position 18") });
});

test("slips alone and in RS that are each within the tolerance do not pass together", () => {
  expect(pair(levels(75, 75), levels(72, 69.4)).gate.verdict).not.toBe("pass");
});

test("replies that the baseline left unanswered do not hide a loss on the rest", () => {
  const wasUnanswered = (trial) => numberOf(trial) % 50 < 9;
  const baseline = edited(SOUND, (trial) => wasUnanswered(trial) && { outcome: "unparsed", score: 0 });
  const candidate = edited(SOUND, (trial) => !wasUnanswered(trial) && numberOf(trial) % 6 === 0 && marked(false));
  const comparison = compare({ baseline, candidate });
  expect(comparison.overall.meanAccuracy.difference).toBeGreaterThan(0);
  expect(comparison.gate).toMatchObject({ verdict: "fail", summary: expect.stringContaining("that both answered") });
  expect(reasonsOf(comparison)).toContain("UNANSWERED_DIFFER");
});

test.each(["truncated", "refused"])("a checkpoint whose replies begin to be %s shows as that", (outcome) => {
  const candidate = edited(SOUND, (trial) => numberOf(trial) % 8 === 0 && { outcome, score: 0 });
  const { gate, overall } = compare({ baseline: SOUND, candidate });
  expect(gate.summary).toContain(`${outcome} from 0.0% to 12.6%`);
  expect(overall[outcome].difference).toBeCloseTo(12.6, -0.5);
  expect(compare({ candidate, gate: { rules: [{ metric: outcome, max: 2 }] } }).gate.verdict).toBe("fail");
});

test.each([10, 9])("ten items, %i of them right, do not decide a fixed bound", (right) => {
  const ten = edited(sideOf({ items: 10, questionsPerClip: 1 }), (trial) => marked(numberOf(trial) < right));
  const { checks } = compare({ candidate: ten, gate: { rules: [{ metric: "sMeta", min: right * 10 - 22 }] } }).gate;
  expect(checks).toMatchObject([{ verdict: "inconclusive" }]);
});

test("identical results pass only with enough clips to show it", () => {
  const verdicts = [58, 59].map((items) => {
    const side = sideOf({ items, questionsPerClip: 1 });
    return compare({ baseline: side, candidate: side }).gate.verdict;
  });
  expect(verdicts).toEqual(["inconclusive", "pass"]);
});

test("results that name different datasets are refused, and two spellings of one are not", () => {
  const naming = (dataset) => ({ ...sideOf(), provenance: { ...NO_PROVENANCE, dataset } });
  expect(refusalOf(() => compare({ baseline: naming("MLVU"), candidate: naming("Video-MME") }))).toEqual({
    reason: "NOT_COMPARABLE",
    problems: ['The dataset is "MLVU" in the baseline, and "Video-MME" in the candidate.'],
  });
  expect(compare({ baseline: naming("videomme"), candidate: naming("Video-MME") }).gate.verdict).toBe("pass");
});

test("one failed trial in 13,000 passes, with a warning", () => {
  const candidate = edited(
    model({}, 1),
    ({ item, condition }) => item === "item-7" && condition === "3" && { outcome: "failed" },
  );
  const comparison = compare({ baseline: SOUND, candidate });
  expect([comparison.gate.verdict, reasonsOf(comparison)]).toEqual(["pass", ["CANDIDATE_INCOMPLETE"]]);
});

test.each([
  ["from the same weights", "step-2", "/w/1", "inconclusive"],
  ["from other weights", "step-2", "/w/2", "pass"],
  ["and was given no name", "run-0123abcd-0123abcd", "/w/1", "pass"],
])("a checkpoint that answers exactly as its parent, %s", (_, checkpoint, serves, verdict) => {
  const served = (name, path) =>
    sideOf({ provenance: { checkpoint: name, server: { profile: "vllm", serves: path } } });
  const comparison = compare({ baseline: served("step-1", "/w/1"), candidate: served(checkpoint, serves) });
  expect([comparison.gate.verdict, reasonsOf(comparison)]).toEqual([verdict, ["SAME_ANSWERS"]]);
});
