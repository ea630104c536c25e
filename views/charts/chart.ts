import * as Plot from "@observablehq/plot";

/**
 * A chart as the HTML report and the web app both draw it. Its colours are the page's: `currentColor`, and the
 * variables `--surface`, `--muted`, `--line`, `--accent`, `--alert`, `--good` and those of `seriesColour`.
 */
export interface Chart {
  /** Names the file when the chart is downloaded. */
  title: string;
  /** What the chart shows, for those who cannot see it. */
  description: string;
  legend: LegendEntry[];
  /** Must give a bare SVG, so it asks Plot for no title, caption or legend. Widths run from about 300 to 1,200. */
  plot(width: number): Plot.PlotOptions;
}

export interface LegendEntry {
  label: string;
  mark: "dot" | "diamond" | "square" | "line" | "dashed" | "interval" | "band";
  colour: string;
}

const SERIES_COLOURS = 6;

export function seriesColour(index: number): string {
  return `var(--series-${(index % SERIES_COLOURS) + 1})`;
}

/** For a label that may lie over a line. */
export const HALO = { fill: "currentColor", stroke: "var(--surface)", strokeWidth: 5, fontWeight: 600 };

export function drawChart(chart: Chart, width: number, document: Document): Element {
  const svg = Plot.plot({
    document,
    width,
    height: Math.round(200 + width / 7),
    marginTop: 34,
    marginRight: 44,
    marginBottom: 44,
    marginLeft: 36,
    ariaLabel: chart.description,
    ...chart.plot(width),
  });
  // The page styles it, since a strict Content-Security-Policy forbids Plot's own style sheet.
  svg.querySelector("style")?.remove();
  svg.setAttribute("font-size", "13");
  svg.setAttribute("role", "img");
  for (const mark of svg.querySelectorAll("[aria-label]")) mark.removeAttribute("aria-label");
  return svg;
}
