import type { Kysely } from "kysely";
import { callInThread } from "../../../platform/jobs/threads.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Validation } from "../../../protos/types.ts";
import { readSide } from "../comparisons/comparisons.ts";
import { getReport } from "../reports/reports.ts";
import type { ScorerTables } from "../tables.ts";

export async function getValidation(
  db: Kysely<ScorerTables>,
  id: string,
  { team, signal }: Caller,
): Promise<Validation> {
  const { items, itemsLeftOut } = await getReport(db, team, { id });
  const input = { ...(await readSide(db, team, id)), items: items + itemsLeftOut };
  return callInThread("validate", [input], signal);
}
