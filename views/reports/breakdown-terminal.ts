import { at, groupBy } from "../../core/base/collections.ts";
import { formatScore } from "../../core/base/wording.ts";
import type { HistoryPoint } from "../../protos/types.ts";
import { joinBlocks } from "../terminal/blocks.ts";
import { painter, type ViewOptions } from "../terminal/style.ts";
import { layOut } from "../terminal/table.ts";
import { printable } from "../terminal/text.ts";

/** For each suite entry, a row for each checkpoint and a column for each group. */
export function renderBreakdowns(points: HistoryPoint[], { color }: ViewOptions): string {
  const paint = painter(color);
  const all = points.flatMap((point) =>
    point.reports.flatMap(({ entry, breakdown }) =>
      breakdown?.groups.length ? [{ ...point, entry, ...breakdown }] : [],
    ),
  );
  const blocks = [...groupBy(all, ({ entry }) => entry)].map(([entry, series]) => {
    const names = [...new Set(series.flatMap(({ groups }) => groups.map(({ group }) => group)))].sort();
    const figuresOf = (name: string) => series.map(({ groups }) => groups.find(({ group }) => group === name));
    const rows = series.map(({ step, checkpoint }, index) => [
      String(step ?? ""),
      checkpoint,
      ...names.map((name) => {
        const { accuracy, slipped } = figuresOf(name)[index] ?? {};
        return `${slipped ? "▼ " : ""}${formatScore(accuracy, 1)}`;
      }),
    ]);
    const slips = names.flatMap((name) => {
      const figures = figuresOf(name);
      const since = series[figures.findLastIndex((own) => !own?.slipped) + 1];
      return since ? [`${name} has been below it since ${since.checkpoint}.`] : [];
    });
    const legend = `Mean accuracy. ▼ marks a clear loss against ${at(series, series.length - 1).reference}.`;
    return [
      paint("bold", printable(entry)),
      ...layOut({ columns: ["Step", "Checkpoint", ...names], rows, textColumns: 2 }, paint),
      printable([legend, ...slips].join(" ")),
    ];
  });
  const notes = points.some(({ calibration }) => calibration)
    ? ["Some of these are a calibration, not a real model."]
    : [];
  return joinBlocks([...blocks, notes], Infinity);
}
