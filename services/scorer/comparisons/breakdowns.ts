import type { Kysely } from "kysely";
import { FramegaugeError } from "../../../core/base/errors.ts";
import type { Side } from "../../../core/comparison/compare.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Breakdowns, BreakdownsRequest } from "../../../protos/types.ts";
import type { ScorerTables } from "../tables.ts";
import { readSide } from "./comparisons.ts";

export async function getBreakdowns(
  db: Kysely<ScorerTables>,
  { by, evaluations, reference: referenceId }: BreakdownsRequest,
  { team, signal }: Caller,
): Promise<Breakdowns> {
  const read = (id: string): Promise<Side | undefined> =>
    readSide(db, team, id).catch((error: unknown) => {
      if (error instanceof FramegaugeError && error.reason === "REPORT_NOT_READY") return undefined;
      throw error;
    });
  const reference = await read(referenceId);
  const byEvaluation: Breakdowns["byEvaluation"] = {};
  for (const id of evaluations) {
    const side = await read(id);
    if (!side) continue;
    const input = { by, side, reference: id === referenceId ? undefined : reference };
    const groups = await callInThread("breakDown", [input], signal);
    byEvaluation[id] = { reference: reference?.provenance.checkpoint, groups };
  }
  return { byEvaluation };
}
