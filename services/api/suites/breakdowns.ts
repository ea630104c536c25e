// A history by task or by stratum.
import type { Kysely } from "kysely";
import { at, groupBy } from "../../../core/base/collections.ts";
import { refuseProblems } from "../../../core/base/errors.ts";
import { quoteSome } from "../../../core/base/wording.ts";
import { anyOf } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { Breakdowns, HistoryPoint } from "../../../protos/types.ts";
import type { ApiTables } from "../tables.ts";
import { findEarliest } from "./references.ts";
import { findSuite } from "./suites.ts";

export async function withBreakdowns(
  db: Kysely<ApiTables>,
  { scorer }: Peers,
  points: HistoryPoint[],
  { model, by: given }: { model: string; by: string },
  caller: Caller,
): Promise<HistoryPoint[]> {
  const by = given.trim().toLowerCase();
  const ids = points.flatMap(({ reports }) => reports.map(({ evaluation }) => evaluation));
  const rows = await db.selectFrom("evaluations").selectAll().where("id", "=", anyOf(ids)).execute();
  const { baseline } = (await findSuite(db, caller.team, model)) ?? {};
  const found: Breakdowns["byEvaluation"] = {};
  const known = new Set(["task"]);
  for (const alike of groupBy(rows, ({ experiment }) => experiment).values()) {
    const own = at(alike, 0);
    for (const name of (await scorer.getStrata({ id: own.id }, caller)).names) known.add(name);
    const reference = (await findEarliest(db, own, baseline)) ?? (await findEarliest(db, own)) ?? own;
    const request = { by, evaluations: alike.map(({ id }) => id), reference: reference.id };
    Object.assign(found, (await scorer.getBreakdowns(request, caller)).byEvaluation);
  }
  const message = `is not a column of this model's datasets. They have ${quoteSome(known)}.`;
  refuseProblems("REQUEST_INVALID", "the request", rows.length > 0 && !known.has(by) ? [{ field: "by", message }] : []);
  return points.map((point) => ({
    ...point,
    reports: point.reports.map((report) => ({ ...report, breakdown: found[report.evaluation] })),
  }));
}
