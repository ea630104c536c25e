import { stringify } from "csv-stringify/sync";
import { at, groupBy } from "../../core/base/collections.ts";
import { formatPValue, formatScore } from "../../core/base/wording.ts";
import { guarded } from "../../core/formats/results/guard.ts";
import type { HistoryPoint } from "../../protos/types.ts";
import { painter, type ViewOptions } from "../terminal/style.ts";
import { layOut } from "../terminal/table.ts";
import { printable } from "../terminal/text.ts";

type Scores = Record<string, string>;

const POSITION_SCORES: Scores = {
  S_meta: "s_meta",
  P_mean: "p_mean",
  "vs baseline": "p_mean_vs_baseline",
  P_ran: "p_ran",
  P_var: "p_var",
  "p-value": "p_value",
};
const BUDGET_SCORES: Scores = {
  "Best fixed": "best_fixed",
  "vs baseline": "best_fixed_vs_baseline",
  Oracle: "oracle",
  Headroom: "headroom",
};
/** Shown where some checkpoint has such replies. */
const UNANSWERED_SCORES: Scores = {
  "Unparsed %": "unparsed_percent",
  "Truncated %": "truncated_percent",
  "Refused %": "refused_percent",
};
export const CALIBRATION_NOTE = "* A calibration: a planted curve, not a real model's.";

/** A table for each suite entry and its scoring. The verdict is the whole checkpoint's, so one that has no figures gets a line. */
export function renderHistory(points: HistoryPoint[], { color }: ViewOptions): string {
  const paint = painter(color);
  const scored = points.flatMap((point) => point.reports.map((report) => ({ ...report, point })));
  const titled = groupBy(scored, ({ entry, scoring }) => (scoring ? `${entry}, by ${scoring}` : entry));
  const blocks = [...titled].map(([title, series]) => {
    const { entry, scoring } = at(series, 0);
    const has = (name: string): boolean => series.some(({ point }) => `${entry}/${name}` in point.metrics);
    const occurring = Object.entries(UNANSWERED_SCORES).filter(([, name]) =>
      series.some(({ point }) => point.metrics[`${entry}/${name}`]),
    );
    const scores = { ...scoresOf(has, scoring), ...Object.fromEntries(occurring) };
    const header = ["Step", "Checkpoint", "Verdict", ...Object.keys(scores)];
    const rows = [header, ...series.map(({ point }) => rowOf(entry, point, scores))];
    return [paint("bold", printable(title)), ...layOut({ rows, textColumns: 3 }, paint)];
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

function scoresOf(has: (name: string) => boolean, scoring: string | undefined): Scores {
  if (has("accuracy_blind")) return { Blind: "accuracy_blind", "vs baseline": "mean_accuracy_vs_baseline" };
  if (!has("oracle")) return POSITION_SCORES;
  const losses: Scores = scoring
    ? { "Regression rate at 5": "regression_rate_5" }
    : { Confusion: "confusion", "Text overwrite": "text_overwrite" };
  return { ...BUDGET_SCORES, ...losses };
}

function rowOf(
  entry: string,
  { step, checkpoint, calibration, verdict, metrics }: HistoryPoint,
  scores: Scores,
): string[] {
  return [
    String(step ?? ""),
    calibration ? `${checkpoint} *` : checkpoint,
    verdict ?? "",
    ...Object.values(scores).map((name) =>
      (name === "p_value" ? formatPValue : formatScore)(metrics[`${entry}/${name}`]),
    ),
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
