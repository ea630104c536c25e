import { groupBy } from "../../core/base/collections.ts";
import { VERDICT_NUMBERS } from "../../core/comparison/verdict.ts";
import type { GateVerdict, HistoryPoint } from "../../protos/types.ts";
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

const SEVERITY = [undefined, "pass", "inconclusive", "fail"];

/** Checkpoints without a step come last, but need not be newer. One of them stands for the model only if it did worse. */
export function latestOf(history: HistoryPoint[]): HistoryPoint | undefined {
  const [stepped, last] = [history.findLast(({ step }) => step !== undefined), history.at(-1)];
  const isWorse = SEVERITY.indexOf(last?.verdict) > Math.max(1, SEVERITY.indexOf(stepped?.verdict));
  return isWorse ? last : (stepped ?? last);
}

/** The entries that have metrics: those of the latest verdict, the worst first, and then by number of checkpoints. */
export function entriesOf(history: HistoryPoint[]): string[] {
  const reports = history.toReversed().flatMap((point) => point.reports);
  const { metrics = {} } = latestOf(history) ?? {};
  const severity = (entry: string): number =>
    SEVERITY.findIndex(
      (verdict) => (verdict && VERDICT_NUMBERS[verdict as GateVerdict]) === metrics[`${entry}/verdict`],
    );
  return [...groupBy(reports, ({ entry }) => entry)]
    .sort(([a, ofA], [b, ofB]) => severity(b) - severity(a) || ofB.length - ofA.length)
    .map(([entry]) => entry);
}

export function chartsOf(history: HistoryPoint[], entry: string): Chart[] {
  return Object.values(VIEWS)
    .flatMap(({ drift }) => drift)
    .flatMap((figure) => driftChart(history, entry, figure) ?? []);
}
