// A checkpoint's metrics as one flat map, which the history and webhooks both carry.

import type { Changes, GateVerdict, Interval, Reference, Report } from "../../protos/types.ts";
import { totalOutcomes } from "../evaluation/results.ts";
import type { MetricDefinition } from "../protocols/common/metrics.ts";
import { ALL_METRICS, metricsOf } from "../protocols/metrics.ts";
import { changesIn } from "./changes.ts";
import { VERDICT_NUMBERS } from "./verdict.ts";

/** What is known of one suite entry on one checkpoint. */
export interface EntryFigures {
  entry: string;
  report?: Report;
  result?: GateVerdict;
  changes?: Partial<Record<Reference, Changes>>;
}

type Figure = [name: string, value: number | undefined];

export function isCalibration(entries: EntryFigures[]): boolean {
  return entries.some(({ report }) => report?.provenance.calibration);
}

export function flatMetrics(entries: EntryFigures[], verdict?: GateVerdict): Record<string, number> {
  const figures: Figure[] = [
    ["verdict", verdict && VERDICT_NUMBERS[verdict]],
    // Also sent as a metric, since an experiment tracker receives only metrics.
    ["calibration", isCalibration(entries) ? 1 : undefined],
    ...entries.flatMap((one) => ofEntry(one).map(([name, value]): Figure => [`${one.entry}/${name}`, value])),
  ];
  return Object.fromEntries(figures.filter((figure): figure is [string, number] => Number.isFinite(figure[1])));
}

function ofEntry({ report, result, changes = {} }: EntryFigures): Figure[] {
  return [
    ["verdict", result && VERDICT_NUMBERS[result]],
    ...(report ? ofReport(report) : []),
    ...Object.entries(changes).flatMap(([reference, own]) => ofChanges(reference, own)),
  ];
}

function ofReport(report: Report): Figure[] {
  const { protocol, items, outcomes } = report;
  const own = metricsOf(protocol).flatMap((metric) =>
    (metric.read?.(report) ?? []).flatMap(({ at, value, interval, noise }): Figure[] => {
      const name = flatName(metric, at);
      return name ? [...bounded(name, value, interval), [`${name}_noise`, noise]] : [];
    }),
  );
  return [...own, ["items", items], ["failed_percent", (100 * outcomes.failed) / totalOutcomes(outcomes)]];
}

/** The changes at each position are left out, since they would outnumber all the rest. */
function ofChanges(reference: string, changes: Changes | undefined): Figure[] {
  return ALL_METRICS.filter(({ flat, by }) => flat && by !== "position").flatMap((metric) =>
    changesIn(changes, metric).flatMap(({ at, change }) =>
      bounded(`${flatName(metric, at)}_vs_${reference}`, change.difference, change.interval),
    ),
  );
}

/** MLflow refuses `@` in a name, and trackers treat `/` as a folder separator. */
function flatName({ flat }: MetricDefinition, at: string | number | undefined): string | undefined {
  return flat && (at === undefined ? flat : `${flat}_${String(at).replace(/[@/]/g, "_")}`);
}

function bounded(name: string, value: number | undefined, interval: Interval | undefined): Figure[] {
  return [
    [name, value],
    [`${name}_low`, interval?.low],
    [`${name}_high`, interval?.high],
  ];
}
