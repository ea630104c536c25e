import { groupBy } from "../../core/base/collections.ts";
import type { HistoryPoint } from "../../protos/types.ts";
import type { Chart } from "../../views/charts/chart.ts";
import { driftChart } from "../../views/charts/drift.ts";
import { VIEWS } from "../../views/protocols/index.ts";
import { listAll } from "../api.ts";
import { type Load, pollingMs, useLoad } from "../loading.ts";

export function useHistory(model: string, wanted = true): Load<HistoryPoint[] | undefined> {
  return useLoad(
    async (options) => (wanted ? listAll("getHistory", { model }, ({ points }) => points, options) : undefined),
    [model, wanted],
    () => pollingMs(false),
  );
}

/** The entries that have metrics: the suite's entries first, then ordered by number of checkpoints. */
export function entriesOf(history: HistoryPoint[]): string[] {
  const reports = history.toReversed().flatMap((point) => point.reports);
  const isJudged = (entry: string): number => Number(`${entry}/verdict` in (history.at(-1)?.metrics ?? {}));
  return [...groupBy(reports, ({ entry }) => entry)]
    .sort(([a, ofA], [b, ofB]) => isJudged(b) - isJudged(a) || ofB.length - ofA.length)
    .map(([entry]) => entry);
}

export function chartsOf(history: HistoryPoint[], entry: string): Chart[] {
  return Object.values(VIEWS)
    .flatMap(({ drift }) => drift)
    .flatMap((figure) => driftChart(history, entry, figure) ?? []);
}
