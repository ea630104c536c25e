import type { Kysely } from "kysely";
import { anyOf } from "../../../platform/database/database.ts";
import type { Figures, FiguresRequest } from "../../../protos/types.ts";
import type { ScorerTables } from "../tables.ts";

/** Many reports and comparisons in one answer, for a page of a history. */
export async function getFigures(db: Kysely<ScorerTables>, team: string, request: FiguresRequest): Promise<Figures> {
  const reports = await db
    .selectFrom("reports")
    .select("report")
    .where((row) => row.and({ team, partial: false }))
    .where("evaluation", "=", anyOf(request.evaluations))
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
