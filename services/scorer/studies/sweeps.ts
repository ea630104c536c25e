import type { Kysely } from "kysely";
import { buildSweepReport, type SweepInput, scoredCurve } from "../../../core/studies/sweep/report.ts";
import type { SweepReport, SweepSource } from "../../../protos/types.ts";
import { readResults } from "../outcomes/results.ts";
import { getReport } from "../reports/reports.ts";
import type { ScorerTables } from "../tables.ts";

/** Worked out afresh each time, so that it follows retries. One run's trials are in memory at a time. */
export async function getSweepReport(
  db: Kysely<ScorerTables>,
  team: string,
  source: SweepSource,
): Promise<SweepReport> {
  const runs: SweepInput["runs"] = [];
  for (const { label, evaluation } of source.sweep.runs) {
    const { id, reportReady } = evaluation;
    const run = { label, evaluation: id, report: reportReady ? await getReport(db, team, { id }) : undefined };
    runs.push({ ...run, curve: run.report && scoredCurve(run, (await readResults(db, id)).results) });
  }
  return buildSweepReport({ ...source.sweep, runs, panels: source.panels });
}
