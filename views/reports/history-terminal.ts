import { stringify } from "csv-stringify/sync";
import { at, groupBy } from "../../core/base/collections.ts";
import { formatScore } from "../../core/base/wording.ts";
import { guarded } from "../../core/formats/results/guard.ts";
import { UNANSWERED_METRICS } from "../../core/protocols/common/metrics.ts";
import { ALL_METRICS } from "../../core/protocols/metrics.ts";
import type { HistoryPoint } from "../../protos/types.ts";
import { painter, type ViewOptions } from "../terminal/style.ts";
import { layOut } from "../terminal/table.ts";
import { printable } from "../terminal/text.ts";

interface Column {
  label: string;
  /** Among the flat metrics. */
  name: string;
  format?(value: number | undefined): string;
}

export const CALIBRATION_NOTE = "* A calibration: a planted curve, not a real model's.";

/**
 * A table for each suite entry and its scoring. The verdict belongs to the whole checkpoint, so a checkpoint without
 * metrics still gets a line.
 */
export function renderHistory(points: HistoryPoint[], { color }: ViewOptions): string {
  const paint = painter(color);
  const scored = points.flatMap((point) => point.reports.map((report) => ({ ...report, point })));
  const titled = groupBy(scored, ({ entry, scoring }) => (scoring ? `${entry}, by ${scoring}` : entry));
  const blocks = [...titled].map(([title, series]) => {
    const { entry } = at(series, 0);
    const columns = columnsOf((name) => series.flatMap(({ point }) => point.metrics[`${entry}/${name}`] ?? []));
    const header = ["Step", "Checkpoint", "Verdict", ...columns.map(({ label }) => label)];
    const rows = series.map(({ point }) => rowOf(entry, point, columns));
    return [paint("bold", printable(title)), ...layOut({ columns: header, rows, textColumns: 3 }, paint)];
  });
  const notes = points
    .filter(({ reports }) => reports.length === 0)
    .map(({ checkpoint, verdict }) => printable(`${checkpoint} has no figures; its verdict is ${verdict}.`));
  if (points.some(({ calibration }) => calibration)) notes.push(CALIBRATION_NOTE);
  return [...blocks, notes]
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

/** The metrics that the series has, and the shares of unanswered replies where some checkpoint has any. */
function columnsOf(valuesOf: (name: string) => number[]): Column[] {
  const own = ALL_METRICS.flatMap(({ label, flat, history }): Column[] => {
    if (!history || !flat || valuesOf(flat).length === 0) return [];
    const change = history.change ? [{ label: "vs baseline", name: `${history.change}_vs_baseline` }] : [];
    return [{ label, name: flat, format: history.format }, ...change];
  });
  const unanswered = UNANSWERED_METRICS.map(({ label, flat = "" }) => ({
    label: label.replace("replies", "%"),
    name: flat,
  }));
  return [...own, ...unanswered.filter(({ name }) => valuesOf(name).some(Boolean))];
}

function rowOf(
  entry: string,
  { step, checkpoint, calibration, verdict, metrics }: HistoryPoint,
  columns: Column[],
): string[] {
  return [
    String(step ?? ""),
    calibration ? `${checkpoint} *` : checkpoint,
    verdict ?? "",
    ...columns.map(({ name, format = formatScore }) => format(metrics[`${entry}/${name}`])),
  ];
}

/** A column for every metric that any point has. Entries' names are users' text, so the header is guarded too. */
export function historyCsv(points: HistoryPoint[]): string {
  const names = [...new Set(points.flatMap(({ metrics }) => Object.keys(metrics)))];
  const scored = [
    ...new Set(points.flatMap(({ reports }) => reports.flatMap(({ entry, scoring }) => (scoring ? [entry] : [])))),
  ];
  const rows = points.map(({ step, checkpoint, metrics, reports }) => [
    step,
    guarded(checkpoint),
    ...names.map((name) => metrics[name]),
    ...scored.map((entry) => reports.find((report) => report.entry === entry)?.scoring),
  ]);
  const header = [...names, ...scored.map((entry) => `${entry}/scoring`)];
  return stringify([["step", "checkpoint", ...header.map(guarded)], ...rows], { quoted_match: /[,;\t\r\n]/ });
}
