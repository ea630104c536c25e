import type { Pattern, RunReport, SweepPanel, SweepReport, SweepStep, Warning } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { counted, formatPValue, formatSigned } from "../../base/wording.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { scoresOf, tallyTrials } from "../../evaluation/tally.ts";
import { ALONE } from "../../protocols/position/conditions.ts";
import { SIGNIFICANCE } from "../../protocols/position/evidence/flip-test.ts";
import { scoringOf } from "../../scoring/scorer-name.ts";
import { adjustPValues } from "../../statistics/false-discovery.ts";
import { depthsOf, type ScoredCurve, testChanges } from "./shape.ts";

export interface SweepInput {
  id: string;
  name: string;
  runs: (RunReport & { curve?: ScoredCurve })[];
  panels: SweepPanel[];
}

const STEPS_IN_SUMMARY = 3;
const RUNS_NAMED = 2;

/** Undefined for a run whose curve means nothing. */
export function scoredCurve({ report }: RunReport, results: TrialResult[]): ScoredCurve | undefined {
  const [position, segments] = [report?.position, report?.provenance.settings?.positions];
  if (!position || !segments || position.evidence.verdict === "uninformative") return undefined;
  const items = scoresOf(tallyTrials(results, [ALONE, ...position.positions.map(String)]));
  return { depths: depthsOf(position.positions, segments), items };
}

export function buildSweepReport({ id, name, runs, panels: drawn }: SweepInput): SweepReport {
  const tested = drawn.map(({ series }) =>
    series.slice(1).map((to, index) => {
      const from = at(series, index);
      const [before, after] = [at(runs, from.run), at(runs, to.run)];
      const patterns = { fromPattern: before.report?.position?.pattern, toPattern: after.report?.position?.pattern };
      const changes = before.curve && after.curve ? testChanges(before.curve, after.curve) : [];
      return { from: from.label, to: to.label, ...patterns, changes };
    }),
  );
  const adjusted = adjustPValues(tested.flat().flatMap(({ changes }) => changes.map(({ pValue }) => pValue)));
  const panels = drawn.map((panel, index) => ({
    ...panel,
    steps: at(tested, index).map(({ changes, ...facts }): SweepStep => {
      const step: SweepStep = { ...facts, verdict: "untested" };
      for (const { figure, difference, interval } of changes) {
        step[figure] = { difference, interval, adjustedPValue: adjusted.shift() as number };
      }
      const differs = [step.tilt, step.middleDip].some((change) => change && change.adjustedPValue <= SIGNIFICANCE);
      return step.tilt ? { ...step, verdict: differs ? "changed" : "not-detected" } : step;
    }),
  }));
  const complete = runs.every(({ report }) => report?.complete);
  const calibration = runs.some(({ report }) => report?.provenance.calibration);
  const caveats = [
    ...(calibration ? ["This is a calibration, not a real model."] : []),
    ...(complete ? [] : ["The results are incomplete."]),
  ];
  return {
    schemaVersion: 1,
    sweep: id,
    name,
    complete,
    calibration,
    summary: [...caveats, ...findingsOf(panels)].join(" "),
    runs: runs.map(({ curve: _curve, ...run }) => run),
    panels,
    warnings: [...scoringWarnings(runs), ...warningsOf(runs)],
  };
}

function findingsOf(panels: SweepPanel[]): string[] {
  const all = panels.flatMap(({ held, steps }) => steps.map((step) => ({ held, step })));
  const tested = all.filter(({ step }) => step.verdict !== "untested");
  if (tested.length === 0) return ["No two runs can be compared, so nothing shows where the pattern shifts."];
  const changed = tested.filter(({ step }) => step.verdict === "changed");
  const renamed = tested.filter(({ step }) => step.verdict === "not-detected" && isShift(step)).length;
  const shiftsFirst = changed.toSorted((a, b) => Number(isShift(b.step)) - Number(isShift(a.step)));
  return [
    changed.length === 0
      ? `No change in the curve's shape is more than noise, over ${counted(tested.length, "step")} between runs.`
      : `The curve's shape changes by more than noise at ${changed.length} of ${counted(tested.length, "step")} between runs.`,
    ...shiftsFirst.slice(0, STEPS_IN_SUMMARY).map(({ held, step }) => describeStep(step, held)),
    ...(renamed > 0 ? [`At ${counted(renamed, "step")} the pattern's name changes, but that could be noise.`] : []),
    ...(tested.length < all.length ? [`${counted(all.length - tested.length, "step")} could not be tested.`] : []),
  ];
}

function scoringWarnings(runs: RunReport[]): Warning[] {
  const scorings = runs.flatMap(({ report }) => (report ? [scoringOf(report.provenance)] : []));
  const message =
    "Some runs have been rescored and others not, so a change may be the metric's. Rescore them all alike.";
  return new Set(scorings).size > 1 ? [{ reason: "SCORING_DIFFERS", message }] : [];
}

function warningsOf(runs: RunReport[]): Warning[] {
  const pending = { reason: "RUN_NOT_ENDED", message: "It has no report yet." };
  return mergeWarnings(runs.map(({ label, report }) => ({ label, warnings: report ? report.warnings : [pending] })));
}

/** Gives each warning once, prefixed with the runs that have it, unless all runs do. */
export function mergeWarnings(runs: { label: string; warnings: Warning[] }[]): Warning[] {
  const all = runs.flatMap(({ label, warnings }) => warnings.map((warning) => ({ label, ...warning })));
  return [...groupBy(all, ({ message }) => message)].map(([message, own]) => {
    const labels = own.map(({ label }) => label);
    const where = labels.length > RUNS_NAMED ? `${labels.length} of the ${runs.length} runs` : labels.join(" and ");
    return { reason: at(own, 0).reason, message: own.length === runs.length ? message : `In ${where}: ${message}` };
  });
}

/** For a step whose shape has changed. */
export function describeStep(step: SweepStep, held: string): string {
  const { from, to, fromPattern, toPattern, tilt, middleDip: dip } = step;
  const [figure, change] = dip && tilt && dip.adjustedPValue < tilt.adjustedPValue ? ["dip", dip] : ["tilt", tilt];
  const spoken = (pattern: Pattern | undefined): string | undefined => pattern?.replaceAll("-", " ");
  const what = isShift(step)
    ? `the pattern shifts from ${spoken(fromPattern)} to ${spoken(toPattern)}`
    : "the shape changes";
  const evidence = `${figure} ${formatSigned(change?.difference ?? 0, 1)}, ${formatPValue(change?.adjustedPValue)}`;
  return `From ${from} to ${to}${held && `, with ${held},`} ${what} (${evidence}).`;
}

export function isShift({ fromPattern, toPattern }: SweepStep): boolean {
  return fromPattern !== undefined && toPattern !== undefined && fromPattern !== toPattern;
}
