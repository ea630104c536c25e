import type { Change, Changes } from "../../protos/types.ts";
import type { MetricDefinition } from "../protocols/common/metrics.ts";
import { type Columns, weighed } from "../protocols/common/score-table.ts";
import { ALL_METRICS, metricsOf } from "../protocols/metrics.ts";
import { jackknife, marginOf, pairedJackknife, type Statistic } from "../statistics/jackknife.ts";
import { curveOf, type ItemScores } from "../statistics/scores.ts";

const EACH_SIDE = 0.975;

/** A part of `Changes`, keyed by the metrics' names. */
type Fields = Record<string, unknown>;

/** The lists in which `Changes` holds the metrics that have a value for each position or condition. */
const LISTS = { position: "byPosition", condition: "byCondition", drop: "byDrop" };

/** How each metric moved. Needs one item or more. */
export function changesOf(columns: Columns, baselineItems: ItemScores[], candidateItems: ItemScores[]): Changes {
  const [baseline, candidate] = [weighed(columns, baselineItems), weighed(columns, candidateItems)];
  const [before, after] = [curveOf(baseline), curveOf(candidate)];
  const paired = pairedJackknife(baseline, candidate);

  function measure({ isCorrected, refusal }: MetricDefinition, statistic: Statistic | undefined): Change | undefined {
    if (!statistic) return undefined;
    const change = isCorrected
      ? changeOf(jackknife(baseline)(statistic)?.corrected, jackknife(candidate)(statistic)?.corrected)
      : changeOf(statistic(before), statistic(after));
    const estimate = refusal ? undefined : paired(statistic);
    if (!change || !estimate) return change;
    const margin = marginOf(estimate, EACH_SIDE);
    return { ...change, interval: { low: change.difference - margin, high: change.difference + margin } };
  }

  const changes: Changes & Fields = { byPosition: [] };
  for (const metric of metricsOf(columns.protocol)) {
    const { key, section, by, statistic } = metric;
    if (!statistic) continue;
    const fields: Fields = section ? ((changes[section] as Fields | undefined) ?? {}) : changes;
    if (section) Object.assign(changes, { [section]: fields });
    if (!by) {
      fields[key] = measure(metric, statistic(columns));
      continue;
    }
    const places = by === "position" ? columns.conditions.map(Number).filter(Number.isInteger) : columns.conditions;
    const earlier = fields[LISTS[by]] as Fields[] | undefined;
    fields[LISTS[by]] = places.map((at, index) => ({
      [by]: at,
      ...earlier?.[index],
      [key]: measure(metric, statistic(columns, at)),
    }));
  }
  return changes;
}

/** One metric's changes, where there are any. */
export function changesIn(
  changes: Changes | undefined,
  { key, section, by }: MetricDefinition,
): { at?: string | number; change: Change }[] {
  const top = changes as Fields | undefined;
  const fields = section ? (top?.[section] as Fields | undefined) : top;
  const entries = by ? ((fields?.[LISTS[by]] as Fields[] | undefined) ?? []) : [fields];
  return entries.flatMap((entry) =>
    entry?.[key] ? [{ at: by && (entry[by] as string | number), change: entry[key] as Change }] : [],
  );
}

/** The first metric that has changes by position or by condition. */
export function curveOfChanges(
  changes: Changes,
): { metric: MetricDefinition; points: ReturnType<typeof changesIn> } | undefined {
  const curves = ALL_METRICS.filter(({ by }) => by).map((metric) => ({ metric, points: changesIn(changes, metric) }));
  return curves.find(({ points }) => points.length > 0);
}

function changeOf(baseline = Number.NaN, candidate = Number.NaN): Change | undefined {
  const difference = candidate - baseline;
  return Number.isFinite(difference) ? { baseline, candidate, difference } : undefined;
}
