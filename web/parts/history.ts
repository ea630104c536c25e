import { groupBy } from "../../core/base/collections.ts";
import type { HistoryPoint } from "../../protos/types.ts";
import type { Chart } from "../../views/charts/chart.ts";
import { type DriftFigure, driftChart } from "../../views/charts/drift.ts";
import { listAll } from "../api.ts";
import { type Load, pollingMs, useLoad } from "../loading.ts";

/** The first that an entry has stands for it on the list of models. */
const FIGURES: DriftFigure[] = [
  {
    metric: "p_ran",
    title: "Positional bias (P_ran)",
    unit: "Best RS minus worst",
    noise: "Noise floor: noise alone stays in it 19 times in 20",
  },
  { metric: "p_mean", title: "Mean relative score (P_mean)", unit: "RS, %" },
  { metric: "s_meta", title: "The probe alone (S_meta)", unit: "%" },
  { metric: "p_mean_vs_baseline", title: "P_mean against the baseline", unit: "Points", change: true },
  { metric: "headroom", title: "Oracle headroom", unit: "Points", noise: "Noise floor: the repeat control's headroom" },
  { metric: "best_fixed", title: "Best fixed budget", unit: "%" },
  { metric: "confusion", title: "Confused items", unit: "% of items" },
  { metric: "oracle_vs_baseline", title: "The oracle against the baseline", unit: "Points", change: true },
];

export function useHistory(model: string, wanted = true): Load<HistoryPoint[] | undefined> {
  return useLoad(
    async (options) => (wanted ? listAll("getHistory", { model }, ({ points }) => points, options) : undefined),
    [model, wanted],
    () => pollingMs(false),
  );
}

/** The entries that have figures: the suite's first, and then those of the most checkpoints. */
export function entriesOf(history: HistoryPoint[]): string[] {
  const reports = history.toReversed().flatMap((point) => point.reports);
  const isJudged = (entry: string): number => Number(`${entry}/verdict` in (history.at(-1)?.metrics ?? {}));
  return [...groupBy(reports, ({ entry }) => entry)]
    .sort(([a, ofA], [b, ofB]) => isJudged(b) - isJudged(a) || ofB.length - ofA.length)
    .map(([entry]) => entry);
}

export function chartsOf(history: HistoryPoint[], entry: string): Chart[] {
  return FIGURES.flatMap((figure) => driftChart(history, entry, figure) ?? []);
}
