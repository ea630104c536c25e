import type { Kysely } from "kysely";
import { anyOf } from "../../platform/database/database.ts";
import type { Figures, FiguresRequest } from "../../protos/types.ts";
import type { ScorerTables } from "./tables.ts";

/** Many reports and comparisons in one answer, for a page of a history. */
export async function getFigures(db: Kysely<ScorerTables>, team: string, request: FiguresRequest): Promise<Figures> {
  const reports = await db
    .selectFrom("reports")
    .select("report")
    .where((row) => row.and({ team, partial: false }))
    .where("evaluation", "=", anyOf(request.evaluations))
    // A rescoring that failed has moved the evaluation to another series, where its earlier scores do not belong.
    .where("suiteEntry", "=", ({ selectFrom }) =>
      selectFrom("reports as latest")
        .select("latest.suiteEntry")
        .whereRef("latest.evaluation", "=", "reports.evaluation")
        .orderBy("latest.revision", "desc")
        .limit(1),
    )
    .orderBy("revision", "desc")
    .execute();
  const comparisons = await db
    .selectFrom("comparisons")
    .select(["id", "comparison"])
    .where("team", "=", team)
    .where("id", "=", anyOf(request.comparisons))
    .execute();
  return {
    reports: reports.map(({ report }) => report),
    changes: Object.fromEntries(
      comparisons.flatMap(({ id, comparison: { overall } }) => (overall ? [[id, overall]] : [])),
    ),
  };
}
