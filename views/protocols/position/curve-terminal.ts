import { at, range } from "../../../core/base/collections.ts";
import { formatScore } from "../../../core/base/wording.ts";
import type { Interval } from "../../../protos/types.ts";
import type { Paint } from "../../terminal/style.ts";
import type { Curve } from "./presentation.ts";

const STEPS = 10;
const MAX_SPACING = 7;
const MARGIN = 3;
const MARKS = { alone: "╌", band: "░", interval: "│", line: "·", point: "●", differs: "◆" };

/** The curve as lines of text, with each position and its value below the axis where there is room. */
export function renderCurve({ points, band, alone, domain }: Curve, width: number, paint: Paint): string[] {
  const [bottom, top] = domain;
  const gutter = Math.max(String(top).length, "pos".length);
  const room = width - gutter - 2 - 2 * MARGIN;
  const first = at(points, 0).position;
  const span = Math.max(1, at(points, points.length - 1).position - first);
  const spacing = room >= span ? Math.min(MAX_SPACING, Math.floor(room / span)) : room / span;
  const columns = Math.round(span * spacing) + 2 * MARGIN;
  const placed = points.map((point) => ({ ...point, column: MARGIN + Math.round((point.position - first) * spacing) }));

  const rowOf = (value: number): number => Math.round((STEPS * (top - value)) / (top - bottom));
  const covers = (span: Interval | undefined, row: number): boolean =>
    span !== undefined && row >= rowOf(span.high) && row <= rowOf(span.low);
  const grid = range(STEPS + 1).map((row) => {
    const isAlone = alone !== undefined && row === rowOf(alone);
    return new Array<string>(columns).fill(isAlone ? MARKS.alone : covers(band, row) ? MARKS.band : " ");
  });
  for (const [index, to] of placed.entries()) {
    const from = placed[index - 1] ?? to;
    for (let column = from.column + 1; column < to.column; column++) {
      const value = from.value + ((to.value - from.value) * (column - from.column)) / (to.column - from.column);
      at(grid, rowOf(value))[column] = MARKS.line;
    }
    for (const [row, cells] of grid.entries()) if (covers(to.interval, row)) cells[to.column] = MARKS.interval;
    at(grid, rowOf(to.value))[to.column] = to.differs ? MARKS.differs : MARKS.point;
  }

  const plot = grid.map((cells, row) => {
    const level = top - (row * (top - bottom)) / STEPS;
    const axis = row % 5 === 0 ? `${String(level).padStart(gutter)} ┤` : `${" ".repeat(gutter)} │`;
    const drawn = cells.join("").trimEnd();
    return paint("dim", axis) + drawn.replace(/(\S)\1*/g, (run, mark: string) => paint(styleOf(mark), run));
  });
  const below = (name: string, textOf: (point: Curve["points"][number]) => string): string =>
    `${name.padStart(gutter)}  ${spread(placed.map((point) => ({ column: point.column, text: textOf(point) })))}`;
  return [
    ...plot,
    paint("dim", `${" ".repeat(gutter)} └${"─".repeat(columns)}`),
    paint(
      "dim",
      below("pos", ({ position }) => String(position)),
    ),
    ...(spacing >= 4 ? [below("%", ({ value }) => formatScore(value, spacing >= 6 ? 1 : 0))] : []),
  ];
}

export function renderLegend({ points, band, alone }: Curve, paint: Paint): string[] {
  const entries = [
    [MARKS.alone, "the probe alone", alone !== undefined],
    [MARKS.interval, "95% interval", points.some(({ interval }) => interval)],
    [MARKS.band, "noise alone", band !== undefined],
    [MARKS.differs, "differs from the mean", points.some(({ differs }) => differs)],
  ] as const;
  const legend = entries
    .filter(([, , isDrawn]) => isDrawn)
    .map(([mark, meaning]) => `  ${paint(styleOf(mark), mark)} ${paint("dim", meaning)}`)
    .join("");
  return legend === "" ? [] : [legend];
}

function styleOf(mark: string): "dim" | "yellow" | "cyan" {
  if (mark === MARKS.alone || mark === MARKS.band) return "dim";
  return mark === MARKS.differs ? "yellow" : "cyan";
}

/** Centres each text on its column, and drops one that would touch the text before it. */
function spread(labels: { column: number; text: string }[]): string {
  return labels.reduce((line, { column, text }) => {
    const start = column - Math.floor(text.length / 2);
    return line === "" || start > line.length ? line.padEnd(start) + text : line;
  }, "");
}
