// The wording and tables of a sweep, shared by the page and the terminal.

import { at } from "../../../core/base/collections.ts";
import { formatInterval, formatScore, formatSigned } from "../../../core/base/wording.ts";
import type {
  PositionReport,
  ShapeChange,
  ShapeVerdict,
  SweepAxis,
  SweepPanel,
  SweepReport,
} from "../../../protos/types.ts";
import { VERDICT_NAMES } from "../../protocols/position/evidence-presentation.ts";
import { describePattern, FIGURES } from "../../protocols/position/presentation.ts";

const AXIS_NAMES: Record<SweepAxis, string> = {
  length: "Context length",
  context: "Context",
  "probe-frames": "Frames per probe",
  thinking: "Thinking",
  checkpoint: "Checkpoint",
};

const SHAPE_VERDICTS: Record<ShapeVerdict, string> = {
  changed: "More than noise",
  "not-detected": "Could be noise",
  untested: "Not tested",
};

export const STEP_NOTE =
  "Each row compares two runs: did the curve's shape change from one to the other? The table above asks of each run " +
  "alone whether it is biased, so two biased runs may show no change. Changes are in points of RS, with 95% intervals. Tilt is the start of the context minus its end, and dip is the " +
  "two ends minus the middle. The verdict rests on those two, corrected for the number of tests in the report.";

export interface Series {
  label: string;
  /** The number of segments in the run's context. */
  segments: number;
  /** Absent until its run has ended. */
  position: PositionReport | undefined;
}

export function seriesOf({ runs }: SweepReport, { series }: SweepPanel): Series[] {
  return series.map(({ label, run }) => {
    const { report } = at(runs, run);
    return { label, segments: report?.provenance.settings?.positions ?? 0, position: report?.position };
  });
}

export function panelTitle({ axis, held }: SweepPanel): string {
  return held ? `${AXIS_NAMES[axis]}, with ${held}` : AXIS_NAMES[axis];
}

/** With a header. The first three columns are text. */
export function figureRows(report: SweepReport, panel: SweepPanel): string[][] {
  const rows = seriesOf(report, panel).map(({ label, position }) => [
    label,
    (position && describePattern(position)?.name) ?? "n/a",
    position ? VERDICT_NAMES[position.evidence.verdict] : "No report",
    ...FIGURES.map(({ key }) => formatScore(position?.[key], 1)),
    formatScore(position?.evidence.noiseFloor?.pRan.high, 1),
  ]);
  return [
    [AXIS_NAMES[panel.axis], "Pattern", "Bias in this run", ...FIGURES.map(({ symbol }) => symbol), "Noise P_ran"],
    ...rows,
  ];
}

/** With a header. The first two columns are text. */
export function stepRows({ steps }: SweepPanel): string[][] {
  const cell = (change: ShapeChange | undefined): string =>
    change ? `${formatSigned(change.difference, 1)} (${formatInterval(change.interval)})` : "n/a";
  const rows = steps.map((step) => [
    `${step.from} → ${step.to}`,
    SHAPE_VERDICTS[step.verdict],
    ...[step.tilt, step.middleDip, step.pMean].map(cell),
  ]);
  return [["From → to", "Change of shape", "Tilt", "Dip", "P_mean"], ...rows];
}
