import { groupBy } from "../../core/base/collections.ts";
import { type EntryFigures, flatMetrics, isCalibration } from "../../core/comparison/flat-metrics.ts";
import { scoringOf } from "../../core/scoring/scorer-name.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import type { Peers } from "../../platform/rpc/peers.ts";
import type { Changes, HistoryPoint, PointSource, Report } from "../../protos/types.ts";

/** A point for each source, in the same order, from one call to the scorer. */
export async function drawPoints({ scorer }: Peers, sources: PointSource[], caller: Caller): Promise<HistoryPoint[]> {
  const judgements = sources.flatMap(({ verdict }) => verdict?.entries ?? []).flatMap((entry) => entry.judgements);
  const { reports, changes } = await scorer.getFigures(
    {
      evaluations: sources.flatMap((source) => source.reports.map(({ evaluation }) => evaluation)),
      comparisons: judgements.flatMap(({ comparison }) => comparison ?? []),
    },
    caller,
  );
  const revisions = groupBy(reports, ({ provenance }) => provenance.evaluation);
  return sources.map((source) => pointOf(source, revisions, changes));
}

function pointOf(
  { reports: asked, verdict, ...checkpoint }: PointSource,
  revisions: Map<string | undefined, Report[]>,
  changes: Record<string, Changes>,
): HistoryPoint {
  const found = asked.flatMap(({ entry, evaluation, revision, scoring }) => {
    // While a rescoring runs, or once it has failed, the earlier scores do not belong in the evaluation's series.
    const report = revisions
      .get(evaluation)
      ?.find(({ provenance }) => (revision ? provenance.revision === revision : scoringOf(provenance) === scoring));
    return report ? [{ entry, evaluation, report }] : [];
  });
  const judged = (verdict?.entries ?? []).map(({ entry, result, judgements }): EntryFigures => {
    const held = judgements.map(({ reference, comparison }) => [reference, comparison && changes[comparison]]);
    return { entry, result, changes: Object.fromEntries(held) };
  });
  return {
    ...checkpoint,
    metrics: flatMetrics([...found, ...judged], verdict?.result),
    calibration: isCalibration(found),
    reports: found.map(({ report, ...names }) => ({
      ...names,
      revision: report.provenance.revision,
      scoring: scoringOf(report.provenance),
    })),
    verdict: verdict?.result,
    verdictRevision: verdict?.revision,
  };
}
