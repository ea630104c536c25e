import type * as Plot from "@observablehq/plot";

const CHARACTER_WIDTH = 7.5;

/** An axis of conditions, whose names slant when they would touch. */
export function conditionAxis(names: string[], width: number): { marginBottom: number; x: Plot.ScaleOptions } {
  const longest = CHARACTER_WIDTH * Math.max(...names.map(({ length }) => length));
  const slants = longest + 6 > (width - 60) / names.length;
  return {
    marginBottom: slants ? 24 + 0.7 * longest : 30,
    x: { domain: names, label: null, tickSize: 0, tickRotate: slants ? -45 : 0 },
  };
}
