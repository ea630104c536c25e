import * as Plot from "@observablehq/plot";
import type { Curve } from "../../../core/position/presentation.ts";
import { formatScore } from "../../../core/wording.ts";

type Point = Curve["points"][number];

const LABEL_WIDTH = 44;
const TICK_WIDTH = 24;

/** Takes its colours from the page: `currentColor`, `--accent`, `--alert` and `--surface`. */
export function curveChart(document: Document, { label, points, band, alone, domain }: Curve, width: number): Element {
  const roomPerPoint = (width - 80) / points.length;
  const everyTick = Math.ceil(TICK_WIDTH / roomPerPoint);
  const values = points.map(({ value }) => value);
  const extremes = new Set([values.indexOf(Math.min(...values)), values.indexOf(Math.max(...values))]);
  const labelled = points.filter((_, index) => roomPerPoint >= LABEL_WIDTH || extremes.has(index));
  // A label goes on the outside of a bend, where the line is not.
  const inDip = (point: Point): boolean => {
    const index = points.indexOf(point);
    const neighbours = (values[index - 1] ?? point.value) + (values[index + 1] ?? point.value);
    return 2 * point.value < neighbours;
  };
  const place = { x: "position", y: "value" };
  const valueLabel = {
    ...place,
    text: ({ value }: Point) => formatScore(value, 1),
    fill: "currentColor",
    stroke: "var(--surface)",
    strokeWidth: 5,
    fontWeight: 600,
  };
  return Plot.plot({
    document,
    width,
    height: Math.round(200 + width / 7),
    marginTop: 34,
    marginRight: 44,
    marginBottom: 44,
    marginLeft: 36,
    style: { fontSize: "13px", fontFamily: "inherit" },
    ariaLabel: `${label} by position: ${points.map(({ value }) => formatScore(value, 1)).join(", ")}`,
    x: {
      label: "Position of the probe in the context",
      labelAnchor: "center",
      labelArrow: "none",
      ticks: points.filter((_, index) => index % everyTick === 0).map(({ position }) => position),
      tickFormat: "d",
      tickSize: 0,
      inset: 20,
    },
    y: {
      label: `${label}, %`,
      labelArrow: "none",
      domain,
      ticks: 5,
      tickSize: 0,
      grid: true,
      insetBottom: 24,
      insetTop: 10,
    },
    marks: [
      band
        ? Plot.rect([band], {
            y1: "low",
            y2: "high",
            fill: "currentColor",
            fillOpacity: 0.1,
            ariaDescription: "Noise band",
          })
        : [],
      alone === undefined
        ? []
        : [
            Plot.ruleY([alone], { strokeDasharray: "5 4", strokeOpacity: 0.6 }),
            Plot.text([alone], {
              y: (level) => level,
              text: () => "alone",
              frameAnchor: "right",
              textAnchor: "start",
              dx: 6,
            }),
          ],
      Plot.ruleX(
        points.flatMap(({ position, interval }) => (interval ? [{ position, ...interval }] : [])),
        {
          x: "position",
          y1: "low",
          y2: "high",
          stroke: "var(--accent)",
          strokeOpacity: 0.3,
          strokeWidth: Math.min(8, roomPerPoint / 2),
          ariaDescription: "95% intervals",
        },
      ),
      Plot.line(points, { ...place, stroke: "var(--accent)", strokeWidth: 2.5 }),
      Plot.dot(points, {
        ...place,
        fill: ({ differs }: Point) => (differs ? "var(--alert)" : "var(--accent)"),
        stroke: "var(--surface)",
        r: Math.min(5, roomPerPoint / 2),
      }),
      Plot.text(labelled.filter(inDip), { ...valueLabel, dy: 17 }),
      Plot.text(
        labelled.filter((point) => !inDip(point)),
        { ...valueLabel, dy: -15 },
      ),
    ],
  });
}
