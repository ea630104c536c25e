import { at, groupBy } from "../core/base/collections.ts";
import { sum } from "../core/statistics/summary.ts";
import type { FrameReading } from "./read-frame.ts";

/** What comes before the question, in order: passages and frames. */
export type Context = (string | FrameReading)[];

/** The size of the context on each side of the probe, in any one unit. */
export interface Place {
  before: number;
  after: number;
}

/** A passage, or frames in a row that have one title or none. */
interface Run {
  kind: "passage" | "frames";
  title?: string;
  length: number;
}

/** Undefined when the probe is split, or the clips around it differ in length. */
export function placeOf(context: Context, title: string): Place | undefined {
  const runs = runsOf(context);
  const sides = groupBy(runs, (run) => run.title === title);
  const [probes = [], others = []] = [sides.get(true), sides.get(false)];
  if (probes.length !== 1) return undefined;
  const footage = others.filter(({ kind }) => kind === "frames");
  const segment = segmentLength(footage, at(probes, 0).length);
  if (footage.some(({ length }) => length % segment !== 0)) return undefined;
  const segments = (some: Run[]): number =>
    sum(some.map(({ kind, length }) => (kind === "frames" ? length / segment : 1)));
  const index = runs.indexOf(at(probes, 0));
  return { before: segments(runs.slice(0, index)), after: segments(runs.slice(index + 1)) };
}

/** Titled clips show it. Other footage has no visible seams, so the length is guessed, which matters only beside passages. */
function segmentLength(footage: Run[], probeLength: number): number {
  const titled = footage.filter(({ title }) => title !== undefined).map(({ length }) => length);
  if (titled.length > 0) return Math.min(...titled);
  const common = footage.map(({ length }) => length).reduce(greatestCommonDivisor, 0);
  return common % probeLength === 0 ? probeLength : common;
}

function runsOf(context: Context): Run[] {
  const runs: Run[] = [];
  for (const part of context) {
    const last = runs.at(-1);
    if (typeof part === "string") runs.push({ kind: "passage", length: 1 });
    else if (last?.kind === "frames" && last.title === part.sighting?.title) last.length += 1;
    else runs.push({ kind: "frames", title: part.sighting?.title, length: 1 });
  }
  return runs;
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
