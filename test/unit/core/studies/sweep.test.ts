import { parseHTML } from "linkedom";
import { describe, expect, test } from "vitest";
import { range } from "../../../../core/base/collections.ts";
import { describeSettings, rankEntrants } from "../../../../core/comparison/leaderboard.ts";
import { EXAMPLE, simulate } from "../../../../core/protocols/position/evidence/simulation.ts";
import { resolveSettings } from "../../../../core/protocols/settings.ts";
import { designSweep } from "../../../../core/studies/sweep/design.ts";
import { buildSweepReport } from "../../../../core/studies/sweep/report.ts";
import { depthsOf, testChanges } from "../../../../core/studies/sweep/shape.ts";
import { renderLeaderboard } from "../../../../views/reports/leaderboard-terminal.ts";
import { renderSweepPage } from "../../../../views/studies/sweep/page.tsx";

const checkpoint = (size) => ({ model: "m", checkpoint: `c${size}`, size });
const lengths = (...all) => all.map((positions) => ({ positions, atPositions: [] }));
const design = (axes, more = {}) => designSweep({ dataset: "d", checkpoints: [checkpoint(7)], axes, ...more });
const panelsOf = ({ panels }) =>
  panels.map(({ held, series }) => `${held}: ${series.map(({ label }) => label).join(", ")}`);

describe("the design", () => {
  const axes = { lengths: lengths(20, 10), thinking: ["off", "on"] };

  test("varies each axis alone, and draws a family once, by size", () => {
    const made = design({ lengths: lengths(20, 10), probeFrames: [6, 2] }, { checkpoints: [72, 7].map(checkpoint) });
    expect(made.runs).toHaveLength(6);
    expect(panelsOf(made)).toEqual([
      "m @ c7 (7B) · 6 probe frames: 10 segments, 20 segments",
      "m @ c72 (72B) · 6 probe frames: 10 segments, 20 segments",
      "m @ c7 (7B) · 10 segments: 2 probe frames, 6 probe frames",
      "m @ c72 (72B) · 10 segments: 2 probe frames, 6 probe frames",
      "10 segments · 6 probe frames: m @ c7 (7B), m @ c72 (72B)",
    ]);
  });

  test("draws only the values that were asked for", () => {
    expect(panelsOf(design(axes))).toEqual([
      "thinking as served: 10 segments, 20 segments",
      "10 segments: thinking off, thinking on",
    ]);
  });

  test("crosses the axes when told to", () => {
    const { variants, panels } = design(axes, { crossed: true });
    expect(variants.map(({ positions, thinking }) => `${positions} ${thinking}`)).toEqual([
      "10 off",
      "10 on",
      "20 off",
      "20 on",
    ]);
    expect(panels).toHaveLength(4);
  });

  test("a length brings its own positions", () => {
    const { runs } = design({ lengths: lengths(4, 5) }, { settings: { atPositions: [1, 10] } });
    expect(runs.map(({ label }) => label)).toEqual(["4 segments", "5 segments"]);
  });

  test.each([
    [{ lengths: lengths(10, 10) }, {}, /two runs or more/],
    [axes, { checkpoints: [7, 7].map(checkpoint) }, /stands twice/],
    [axes, { settings: { protocol: "budget" } }, /needs the position protocol/],
    [{ lengths: lengths(...range(60).map((n) => n + 2)), thinking: ["on", "off"] }, { crossed: true }, /120 runs/],
    [{ contexts: ["template", "interleaved"] }, { settings: { delivery: "mp4" } }, /one MP4/],
  ])("refuses what cannot be run (%#)", (own, more, message) => {
    expect(() => design(own, more)).toThrow(
      expect.objectContaining({ problems: [expect.objectContaining({ message: expect.stringMatching(message) })] }),
    );
  });
});

describe("changes of shape", () => {
  /** A simulated run whose true RS is this function of depth. */
  function runOf(label, segments, score, { seed = 0, run = 0, items = 1000, pattern = undefined } = {}) {
    const positions = range(segments).map((before) => before + 1);
    const depths = depthsOf(positions, segments);
    const relativeScores = depths.map(score);
    const evidence = { verdict: "biased", byPosition: [] };
    return {
      label,
      evaluation: `ev-${label}`,
      curve: { depths, items: simulate({ ...EXAMPLE, items, curve: relativeScores }, seed, run) },
      report: {
        complete: true,
        warnings: [],
        provenance: { settings: { positions: segments } },
        position: { positions, relativeScores, pattern, composite: 50, evidence },
      },
    };
  }
  const reportOf = (...runs) => {
    const series = runs.map(({ label }, run) => ({ label, run }));
    return buildSweepReport({
      id: "sw-1",
      name: "n",
      runs,
      panels: [{ axis: "context", held: "", series, steps: [] }],
    });
  };
  const falling = (depth) => 100 - 20 * depth;
  const dipping = (depth) => 100 - 80 * depth * (1 - depth);

  const exact = (positions, segments, score) => {
    const depths = depthsOf(positions, segments);
    const scores = [1, ...depths.map((depth) => score(depth) / 100)];
    return { depths, items: range(10).map((n) => ({ item: `${n}`, clip: `${n}`, task: "all", scores })) };
  };

  test("runs that are scored by different metrics are not drawn together in silence", () => {
    const run = (metric) => ({ label: metric, report: { warnings: [], provenance: { settings: { metric } } } });
    expect(reportOf(run("token-f1"), run("token-f1")).warnings).toEqual([]);
    expect(reportOf(run("token-f1"), run("rouge-l")).warnings).toMatchObject([{ reason: "SCORING_DIFFERS" }]);
  });

  test("tilt and dip are in points of RS over the whole context, whatever its length", () => {
    const [, tilt, dip] = testChanges(exact([1, 5, 9], 9, falling), exact([1, 11, 21, 31, 41], 41, dipping));
    expect(tilt).toMatchObject({ figure: "tilt", difference: expect.closeTo(-20), pValue: 2 ** -9 });
    expect(dip).toMatchObject({ figure: "middleDip", difference: expect.closeTo(20) });
  });

  test("one curve that is asked at other depths has not changed", () => {
    const notch = (depth) => 50 + 100 * Math.abs(depth - 0.5);
    const changes = testChanges(exact([1, 2, 3, 4, 5], 5, notch), exact([1, 2, 7, 13], 13, notch));
    expect(changes.map(({ difference }) => difference)).toEqual([0, 0, 0]);
    expect(testChanges(exact([1, 2], 9, notch), exact([8, 9], 9, notch))).toEqual([]);
  });

  test("a real shift is told from a change of name", () => {
    const { panels, summary } = reportOf(
      runOf("a", 5, falling, { pattern: "head-preference" }),
      runOf("b", 10, falling, { run: 1, pattern: "volatile" }),
      runOf("c", 20, dipping, { run: 2, pattern: "lost-in-the-middle" }),
      { label: "d", evaluation: "ev-d" },
    );
    expect(panels[0].steps.map(({ verdict }) => verdict)).toEqual(["not-detected", "changed", "untested"]);
    expect(summary).toMatch(
      /^The results are incomplete.* From b to c the pattern shifts from volatile to lost in the middle/,
    );
    expect(summary).toContain("At 1 step the pattern's name changes, but that could be noise.");
  });

  test("an unchanged model seldom seems to change", () => {
    const alarms = range(200).filter((seed) => {
      const runs = [5, 10].map((segments, run) => runOf(`${run}`, segments, dipping, { seed, run, items: 120 }));
      return reportOf(...runs).panels[0].steps[0].verdict === "changed";
    });
    expect(alarms.length).toBeLessThanOrEqual(14);
  });

  test("the page draws the runs that have ended, and keeps names as text", () => {
    const page = renderSweepPage(
      reportOf(runOf('"><b>a</b>', 5, falling, { items: 60 }), { label: "d", evaluation: "ev-d" }),
    );
    expect(page).toContain("100.0, 95.0, 90.0, 85.0, 80.0");
    expect(page).toContain("No report");
    expect(parseHTML(page).document.querySelector("b")).toBeNull();
  });
});

describe("the leaderboard", () => {
  const entrant = (name, report) => ({
    model: "m",
    checkpoint: name,
    evaluation: name,
    report: {
      protocol: "position",
      complete: true,
      stoppedEarly: false,
      items: 10,
      provenance: { calibration: name === "planted" },
      ...report,
    },
  });
  const scored = (composite, verdict = "biased") => ({
    position: { composite, sMeta: 70, evidence: { verdict, obstacle: "at-chance" } },
  });
  const standings = ({ ranked, unranked }) =>
    [...ranked, ...unranked].map((row) => `${row.rank ?? row.unrankedReason} ${row.checkpoint}`);

  test("ranks by CM, and sets apart what a low CM would flatter", () => {
    const rows = rankEntrants([
      entrant("worst", scored(90)),
      entrant("always-a", scored(0, "uninformative")),
      entrant("planted", scored(30)),
      entrant("tied", scored(30)),
      entrant("gappy", { ...scored(1), complete: false }),
      entrant("stopped", { ...scored(1), stoppedEarly: true }),
      entrant("blind", {}),
    ]);
    expect(standings(rows)).toEqual([
      "1 planted",
      "1 tied",
      "3 worst",
      "uninformative always-a",
      "incomplete gappy",
      "incomplete stopped",
      "no-figure blind",
    ]);
    const text = renderLeaderboard([{ dataset: "d", label: "position", settings: {}, ...rows }], { color: false });
    expect(text).toMatch(/1 +m @ planted \* +Biased +30\.0 +70\.0/);
    expect(text).toContain("Not ranked: m @ always-a (uninformative).");
  });

  test("ranks budgets by the best fixed accuracy", () => {
    const budgets = [
      { bestFixed: 60 },
      { bestFixed: 70 },
      { bestFixed: 99, uninformative: true, obstacle: "at-chance" },
    ];
    expect(
      standings(
        rankEntrants(
          budgets.map((budget) =>
            entrant(`${budget.bestFixed}`, { protocol: "budget", budget: { ...budget, intervals: {} } }),
          ),
        ),
      ),
    ).toEqual(["1 70", "2 60", "uninformative 99"]);
  });

  test("names a board by what is not the default", () => {
    const labels = [{}, { protocol: "budget" }, { context: "template", seed: 3 }].map((given) =>
      describeSettings(resolveSettings(given)),
    );
    expect(labels).toEqual(["position", "budget", "position · context template · seed 3"]);
    const judged = resolveSettings({ judge: { model: "j", checkpoint: "1" } });
    expect(describeSettings(judged)).toBe("position · metric judge · judge j@1");
  });
});
