// Which evaluations a sweep makes, and which of them are drawn together.

import type { CreateSweepRequest, Settings, SweepAxis, SweepCheckpoint, SweepPanel } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { FramegaugeError, refuseProblems } from "../../base/errors.ts";
import { MAX_SWEEP_RUNS } from "../../base/limits.ts";
import { counted } from "../../base/wording.ts";
import { drawsCurve } from "../../protocols/position/conditions.ts";
import type { PositionSettings } from "../../protocols/position/settings.ts";
import { resolveSettings } from "../../protocols/settings.ts";

export interface Design {
  /** The distinct settings, without their defaults. */
  variants: Settings[];
  runs: (SweepCheckpoint & { label: string; variant: number })[];
  panels: SweepPanel[];
}

type SettingAxis = Exclude<SweepAxis, "checkpoint">;
/** A run's value on each axis, in words. */
type Place = Record<SweepAxis, string>;

export function designSweep(request: CreateSweepRequest): Design {
  const { settings: base = {}, crossed } = request;
  const checkpoints = orderedBySize(request.checkpoints);
  const axes = valuesOf(request);
  const values = axes.map(([, own]) => own);
  const isProduct = crossed || axes.length === 0;
  const count = values.reduce((total, own) => (isProduct ? total * own.length : total + own.length), Number(isProduct));
  checkRequest(request, count * checkpoints.length);

  const changes = isProduct
    ? values.reduce((made, own) => made.flatMap((before) => own.map((value) => ({ ...before, ...value }))), [{}])
    : values.flat();
  const distinct = new Map(changes.map((change) => [digestOf(settle(base, change)), { ...base, ...change }]));
  const variants = [...distinct.values()];
  const runs = checkpoints.flatMap((checkpoint) =>
    variants.map((settings, variant) => {
      const place: Place = { ...placeOf(settle(settings, {})), checkpoint: nameOf(checkpoint) };
      return { ...checkpoint, variant, place };
    }),
  );
  if (runs.length < 2) refuse("axes", "a sweep needs two runs or more: give an axis two values, or two checkpoints");

  const varied: SweepAxis[] = [
    ...(checkpoints.length > 1 ? ["checkpoint" as const] : []),
    ...axes.map(([axis]) => axis),
  ];
  const wordsFor = (place: Place, without?: SweepAxis): string =>
    varied.flatMap((axis) => (axis === without ? [] : place[axis])).join(" · ");
  const panelsOf = (axis: SweepAxis, labels: string[], among = runs): SweepPanel[] =>
    [...groupBy(among, ({ place }) => wordsFor(place, axis))]
      .map(([held, own]) => {
        const found = [...new Set(labels)].flatMap((label) => own.find(({ place }) => place[axis] === label) ?? []);
        const series = found.map((run) => ({ label: run.place[axis], run: runs.indexOf(run) }));
        return { axis, held, series, steps: [] };
      })
      .filter(({ series }) => series.length > 1);

  // If each axis varies alone, the family is drawn once, at the base settings.
  const baseVariant = isProduct ? -1 : [...distinct.keys()].indexOf(digestOf(settle(base, {})));
  const family = runs.filter(({ variant }) => baseVariant < 0 || variant === baseVariant);
  const labelsOn = (axis: SettingAxis, own: Settings[]): string[] =>
    own.map((value) => placeOf(settle({ ...base, ...(isProduct && at(changes, 0)) }, value))[axis]);
  return {
    variants,
    runs: runs.map(({ place, ...run }) => ({ ...run, label: wordsFor(place) })),
    panels: [
      ...axes.flatMap(([axis, own]) => panelsOf(axis, labelsOn(axis, own))),
      ...panelsOf("checkpoint", checkpoints.map(nameOf), family),
    ],
  };
}

/** What each value of each axis changes. Lengths and frames rise, so that a step leads to the next larger. */
function valuesOf({ axes }: CreateSweepRequest): [SettingAxis, Settings[]][] {
  const { lengths = [], probeFrames = [], contexts = [], thinking = [] } = axes ?? {};
  const all: [SettingAxis, Settings[]][] = [
    ["length", lengths.toSorted((a, b) => a.positions - b.positions)],
    ["context", contexts.map((context) => ({ context }))],
    ["probe-frames", probeFrames.toSorted((a, b) => a - b).map((frames) => ({ probeFrames: frames }))],
    ["thinking", thinking.map((mode) => ({ thinking: mode }))],
  ];
  return all.filter(([, values]) => values.length > 0);
}

function placeOf(settings: PositionSettings): Record<SettingAxis, string> {
  const { positions, atPositions, context, framesPerClip, probeFrames = framesPerClip, thinking } = settings;
  return {
    length: counted(positions, "segment") + (atPositions ? ` (at ${atPositions.join(", ")})` : ""),
    context,
    "probe-frames": counted(probeFrames, "probe frame"),
    thinking: `thinking ${thinking ?? "as served"}`,
  };
}

function nameOf({ model, checkpoint, size }: SweepCheckpoint): string {
  return `${model} @ ${checkpoint}${size === undefined ? "" : ` (${size}B)`}`;
}

function orderedBySize(checkpoints: SweepCheckpoint[]): SweepCheckpoint[] {
  const hasSizes = checkpoints.every(({ size }) => size !== undefined);
  return hasSizes ? checkpoints.toSorted((a, b) => (a.size ?? 0) - (b.size ?? 0)) : checkpoints;
}

/** A problem names the axis values that caused it, since the base settings alone may be valid. */
function settle(base: Settings, change: Settings): PositionSettings {
  try {
    return resolveSettings({ ...base, ...change }) as PositionSettings;
  } catch (error) {
    if (!(error instanceof FramegaugeError) || Object.keys(change).length === 0) throw error;
    throw new FramegaugeError(
      "invalid",
      error.reason,
      `With ${JSON.stringify(change)}: ${error.message}`,
      error.problems,
    );
  }
}

function checkRequest({ settings, checkpoints }: CreateSweepRequest, runs: number): void {
  if (!drawsCurve(settings)) {
    refuse("settings", "a sweep draws curves by position, so it needs the position protocol, and is not blind");
  }
  if (checkpoints.length === 0) refuse("checkpoints", "must name one or more");
  if (runs > MAX_SWEEP_RUNS) refuse("axes", `they make ${runs} runs, and a sweep has at most ${MAX_SWEEP_RUNS}`);
  if (checkpoints.some(({ size = 1 }) => size <= 0)) refuse("checkpoints", "a size must be above 0");
  const names = checkpoints.map(({ model, checkpoint }) => nameOf({ model, checkpoint }));
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) refuse("checkpoints", `"${repeated}" stands twice`);
}

function refuse(field: string, message: string): void {
  refuseProblems("SWEEP_INVALID", "the sweep", [{ field, message }]);
}
