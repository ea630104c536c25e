import { stringify } from "csv-stringify/sync";
import { groupBy } from "../../core/collections.ts";
import { guarded } from "../../core/formats/results/guard.ts";
import { formatPValue, formatScore } from "../../core/wording.ts";
import type { HistoryPoint } from "../../protos/types.ts";
import { painter, type ViewOptions } from "./style.ts";
import { layOut } from "./table.ts";
import { printable } from "./text.ts";

const SCORES = {
  S_meta: "s_meta",
  P_mean: "p_mean",
  "vs baseline": "p_mean_vs_baseline",
  P_ran: "p_ran",
  P_var: "p_var",
};
const CALIBRATION_NOTE = "* A calibration: a planted curve, not a real model's.";

/** A table for each suite entry. The verdict is the whole checkpoint's, so one that has no figures gets a line. */
export function renderHistory(points: HistoryPoint[], { color }: ViewOptions): string {
  const paint = painter(color);
  const scored = points.flatMap((point) => point.reports.map(({ entry }) => ({ entry, point })));
  const header = ["Step", "Checkpoint", "Verdict", ...Object.keys(SCORES), "p-value"];
  const blocks = [...groupBy(scored, ({ entry }) => entry)].map(([entry, series]) => [
    paint("bold", printable(entry)),
    ...layOut({ rows: [header, ...series.map(({ point }) => rowOf(entry, point))], textColumns: 3 }, paint),
  ]);
  const notes = points
    .filter(({ reports }) => reports.length === 0)
    .map(({ checkpoint, verdict }) => printable(`${checkpoint} has no figures; its verdict is ${verdict}.`));
  if (points.some(({ calibration }) => calibration)) notes.push(CALIBRATION_NOTE);
  return [...blocks, notes]
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

function rowOf(entry: string, { step, checkpoint, calibration, verdict, metrics }: HistoryPoint): string[] {
  return [
    String(step ?? ""),
    calibration ? `${checkpoint} *` : checkpoint,
    verdict ?? "",
    ...Object.values(SCORES).map((name) => formatScore(metrics[`${entry}/${name}`])),
    formatPValue(metrics[`${entry}/p_value`]),
  ];
}

/** A column for every metric that any point has. Entries' names are users' text, so the header is guarded too. */
export function historyCsv(points: HistoryPoint[]): string {
  const names = [...new Set(points.flatMap(({ metrics }) => Object.keys(metrics)))];
  const rows = points.map(({ step, checkpoint, metrics }) => [
    step,
    guarded(checkpoint),
    ...names.map((name) => metrics[name]),
  ]);
  return stringify([["step", "checkpoint", ...names.map(guarded)], ...rows], { quoted_match: /[,;\t\r\n]/ });
}
