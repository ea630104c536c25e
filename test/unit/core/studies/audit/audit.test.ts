import { describe, expect, test } from "vitest";
import { simulateRun } from "../../../../../bench/audit-simulation.ts";
import { notFound } from "../../../../../core/base/errors.ts";
import { arrangeGrid } from "../../../../../core/protocols/budget/table.ts";
import { seededRandom } from "../../../../../core/statistics/random.ts";
import { audit, curveOfRun } from "../../../../../core/studies/audit/audit.ts";
import { caseTable } from "../../../../../core/studies/audit/case-table.ts";
import { checkCurve } from "../../../../../core/studies/audit/curve-check.ts";
import { replicate } from "../../../../../core/studies/audit/replication.ts";
import { rerunSettings } from "../../../../../core/studies/audit/rerun.ts";
import { renderAuditPage } from "../../../../../views/studies/audit/page.tsx";
import { describeCurve, describeRisk, describeSelectors } from "../../../../../views/studies/audit/presentation.ts";
import { GRID, inputOf, times, trialsOf } from "../../../../support/data/budget-grids.ts";

const byName = (list, key = "name") => Object.fromEntries(list.map((own) => [own[key], own]));
const findings = ({ risk }) =>
  Object.fromEntries(
    risk.factors.filter(({ finding }) => finding !== "none").map(({ feature, finding }) => [feature, finding]),
  );
const atTheTop = (effect) => (item, condition) => (condition === "64f" ? effect(item) : 0);
const runOf = (marks, conditions, more, facts) => inputOf(trialsOf(marks, conditions, more), facts);

test("noise gives no finding, and says so", () => {
  const against = simulateRun({ seed: 1, run: 1 }).run;
  const found = audit({ ...simulateRun({ seed: 1 }), against, curves: [curveOfRun(against)] });
  expect(found.risk.factors).toHaveLength(14);
  expect(describeRisk(found.risk)).toEqual([expect.stringMatching(/^No finding: none of the 14 features/)]);
  expect(describeCurve(found.curve)).toEqual(["No drop in the curve is more than noise."]);
  expect(found.replication.figures.filter(({ differs }) => differs)).toEqual([]);
  expect(describeSelectors(found.selectors)[0]).toMatch(/^No selector that could be deployed beats/);
  const [upfront, probing, bound] = found.selectors.selectors;
  expect([upfront, probing].flatMap(({ groups }) => groups.filter(({ needsTruth }) => needsTruth))).toEqual([]);
  expect(bound.gainInterval.low).toBeGreaterThan(0);
  expect(byName(bound.groups).trajectory.ablation).toBeGreaterThan(0);
});

test("the order of the rows changes nothing, and the seed changes the draws", () => {
  const { run, clips } = simulateRun({ seed: 2, videos: 30 });
  const found = audit({ run, clips });
  const results = seededRandom(2).shuffled(run.results);
  expect(audit({ run: { ...run, results }, clips: clips.toReversed() })).toEqual(found);
  expect(audit({ run, clips, seed: 1 }).cases).not.toEqual(found.cases);
});

describe("risk factors", () => {
  test("a feature of the question is found, and the one that only goes with it is not credited", () => {
    const found = audit(simulateRun({ seed: 3, videos: 250, effect: atTheTop(({ counting }) => (counting ? -6 : 0)) }));
    expect(findings(found)).toEqual({ counting: "independent", "numeric-options": "shared" });
    expect(byName(found.risk.factors, "feature").counting.oddsRatio).toBeGreaterThan(1.5);
  });

  test("features of the video that move together are found, but not told apart", () => {
    const found = audit(simulateRun({ seed: 4, videos: 200, effect: atTheTop(({ video }) => -4 * video.motion) }));
    expect(findings(found)).toMatchObject({ motion: "shared", "motion-variation": "shared", "peak-motion": "shared" });
    expect(Object.values(findings(found))).not.toContain("independent");
    expect(byName(found.risk.factors, "feature").motion.correlatedWith).toEqual(["motion-variation", "peak-motion"]);
  });

  test("spans of one video count as one, and too few videos give a reason and no figures", () => {
    const span = (number) => ({
      clip: `v${number % 4}.mp4#t=${number},${number + 0.5}`,
      question: "?".repeat(number + 1),
    });
    const found = audit({ run: runOf(times(20, "0110", "0111"), GRID, span) });
    expect(found).toMatchObject({ videos: 4, risk: { factors: [], whyNot: "It takes 10 videos, and there are 4." } });
    expect(found.selectors).toMatchObject({ selectors: [], whyNot: "It takes 20 videos, and there are 4." });
  });
});

describe("selectors", () => {
  test("one learns that counting wants few frames, and says which features it needs", () => {
    const effect = ({ counting }, condition) =>
      ({ "16f": counting ? 3 : -3, "32f": -2, "64f": counting ? -3 : 3 })[condition] ?? 0;
    const { selectors, bestFixed, oracle } = audit(simulateRun({ seed: 5, effect })).selectors;
    const [upfront, probing] = selectors;
    expect(upfront.gainInterval.low).toBeGreaterThan(5);
    expect(upfront.score.accuracy).toBeLessThan(oracle.accuracy);
    expect(upfront.score.cost).toBeLessThan(bestFixed.cost);
    const { question, video } = byName(upfront.groups);
    expect(Math.min(question.importance, question.ablation)).toBeGreaterThan(10);
    expect(Math.max(video.importance, video.ablation)).toBeLessThan(3);
    expect(probing.probes).toEqual(["text", "16f", "32f"]);
    expect(probing.score.frames).toBeCloseTo(
      48 + (64 * probing.choices["64f"]) / Object.values(probing.choices).reduce((a, b) => a + b),
    );
  });

  test("what can be learnt only from an item's own video is not learnt", () => {
    const random = seededRandom("memory");
    const marks = times(40, 0).flatMap(() => times(8, random.below(2) ? "10" : "01"));
    const own = (number) => ({ clip: `v${number >> 3}`, task: `task ${number >> 3}` });
    expect(audit({ run: runOf(marks, ["16f", "64f"], own) }).selectors.selectors[0].gain).toBeLessThanOrEqual(0);
  });

  test("confidence is used once a cheap call has been made", () => {
    const doubt = (number) => ({ optionProbabilities: number % 2 ? { A: 0.5, B: 0.4 } : { A: 0.9, B: 0.1 } });
    const [probing] = audit({ run: runOf(times(30, "10", "01"), ["16f", "64f"], doubt) }).selectors.selectors;
    expect(probing).toMatchObject({ kind: "probing", gain: 50, score: { accuracy: 100, frames: 48 } });
  });
});

describe("replication", () => {
  test("agreement is counted for each condition, trajectory and label, on what both runs have", () => {
    const first = runOf(times(10, "0111", "0110", "0000", "1111"), GRID, undefined, { source: "raw" });
    const second = runOf(times(5, "011", "011", "000", "111"), ["text", "16f", "64f"], undefined, { source: "cache" });
    const found = replicate(first, second);
    expect(found).toMatchObject({ items: 20, differences: ["source: raw, cache"] });
    expect(found.conditions.map(({ agreement }) => agreement.agreement)).toEqual([100, 100, 75]);
    expect(found.conditions[2].agreement.kappa).toBe(0.5);
    expect(byName(found.agreements)).toMatchObject({
      trajectory: { differing: 5 },
      confused: { agreement: 75, kappa: 0 },
      overwritten: { agreement: 100 },
    });
    expect(byName(found.figures).confusion).toMatchObject({ first: 25, second: 0, differs: true });
  });

  test("a change in headroom is found", () => {
    const [steady, noisy] = [times(40, "0111", "0111"), times(40, "0110", "0001")].map((marks) => runOf(marks));
    const [headroom] = replicate(steady, noisy).figures;
    expect(headroom).toMatchObject({ name: "headroom", difference: 50, differs: true });
    expect(headroom.interval.low).toBeGreaterThan(0);
  });

  test("continuous scores agree to within a point, and have no trajectories", () => {
    const [a, b] = [
      [0.5, 0.3],
      [0.505, 0.6],
    ].map((scores) => runOf(times(3, scores), ["16f", "64f"]));
    const { conditions, agreements } = audit({ run: a, against: b }).replication;
    expect(conditions.map(({ agreement }) => agreement.agreement)).toEqual([100, 0]);
    expect(agreements.map(({ name }) => name)).toEqual(["confused", "terminal-regression", "best-condition"]);
  });

  test.each([
    ["datasets differ", runOf(["0111"], GRID, undefined, { provenance: { datasetDigest: "b" } })],
    ["two costs in common", runOf(["01"], ["8f", "128f"])],
    ["scored differently", runOf([[0.1, 0.2, 0.3, 0.4]])],
    ["No item", runOf(["011x"])],
  ])("it is refused, saying: %s", (why, other) => {
    expect(() => replicate(runOf(["0111"], GRID, undefined, { provenance: { datasetDigest: "a" } }), other)).toThrow(
      why,
    );
  });

  test("a fall is suspect only where the model's other runs do not share it", () => {
    const broken = (run) => simulateRun({ seed: 6, run, effect: atTheTop(() => -2.5) }).run;
    const fallsBeside = (...others) => checkCurve(arrangeGrid(broken(0)).grid, others.map(curveOfRun)).falls;
    expect(fallsBeside(simulateRun({ seed: 7 }).run)).toMatchObject([{ to: "64f", otherRuns: 1, anomalous: true }]);
    expect(fallsBeside(broken(1))).toMatchObject([{ to: "64f", anomalous: false }]);
    expect(fallsBeside()).toMatchObject([{ otherRuns: 0, anomalous: false }]);
  });

  test("a rerun stays within the evaluation's own items", () => {
    const asked = { items: 90, clips: 30 };
    expect(rerunSettings({ sampleItems: 90, repeatControl: "16f", replicate: 1 }, asked, 200)).toEqual({
      sampleItems: 90,
    });
    expect(rerunSettings({ sampleItems: 90 }, asked, 10)).toEqual({ sampleItems: 10 });
    expect(rerunSettings({ limitClips: 30 }, asked, 10)).toEqual({ limitClips: 4 });
  });
});

describe("cases", () => {
  const SAMPLED = ["16f", "32f", "64f", "64f/random"];

  test("each fits its rule, and no video or question is shown twice", () => {
    const marks = [...times(6, "1101"), ...times(2, "1100"), ...times(8, "1000"), ...times(5, "0111")];
    const own = (number) => ({
      clip: `v${Math.min(number, 14)}`,
      question: `Q${Math.max(number, 3)}`,
      options: ["a", "b"],
    });
    const found = audit({ run: runOf(marks, SAMPLED, own) });
    const { signatures, cases } = found.cases;
    expect(signatures.map(({ name, matching }) => [name, matching])).toEqual([
      ["sampling-recovered", 6],
      ["sampling-persistent", 10],
      ["persistent", 8],
      ["task: all", 16],
    ]);
    expect(signatures[0].shown).toBe(3);
    expect(new Set(cases.map(({ clip }) => clip)).size).toBe(cases.length);
    expect(new Set(cases.map(({ question }) => question)).size).toBe(cases.length);
    expect(cases[0].trials.map(({ condition, score }) => `${condition} ${score}`)).toEqual([
      "32f 1",
      "64f 0",
      "64f/random 1",
    ]);
    expect(caseTable(found).rows[0]).toMatchObject({
      shown: "32f>64f>64f/random",
      "score.64f": 0,
      rule: signatures[0].rule,
    });
  });

  test("a model that never gets worse has none", () => {
    expect(audit({ run: runOf(times(9, "0111", "0000"), SAMPLED) }).cases.cases).toEqual([]);
  });

  test("a question stays text on the page, and frames that are gone do not lose the page", async () => {
    const gone = () => ({ [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(notFound("frame", "0")) }) });
    const page = await renderAuditPage(
      audit({ run: runOf(["0110"], GRID, () => ({ question: "<script>Why?" })) }),
      gone,
    );
    expect(page).toContain("Its frames are no longer stored.");
    expect(page).toContain("<h3>&lt;script>Why?</h3>");
  });
});

test("items without a whole grid are left out with a warning, and one cost is refused", () => {
  expect(audit({ run: runOf(["0110", "01x1"]) })).toMatchObject({
    items: 1,
    warnings: expect.arrayContaining([expect.objectContaining({ reason: "ITEMS_LEFT_OUT" })]),
  });
  expect(() => audit({ run: runOf(["1"], ["16f"]) })).toThrow("only one cost");
});
