import { FramegaugeError } from "../../../core/base/errors.ts";
import type { SetSpendingCapRequest, SpendingCap } from "../../../protos/types.ts";
import { type CheckpointRow, findCheckpoint } from "../models/checkpoints.ts";
import type { ApiStore, EvaluationRow } from "../tables.ts";
import { findEvaluation } from "./evaluations.ts";

export function checkCap(amount: number | undefined, { serving }: CheckpointRow): void {
  if (amount === undefined) return;
  if (!(amount > 0)) throw new FramegaugeError("invalid", "SPENDING_CAP_INVALID", "A spending cap must be above 0.");
  if (!serving.price) throw new FramegaugeError("invalid", "PRICE_MISSING", "A spending cap needs a price (--price).");
}

export function capOf({ spendingCap, capVersion }: EvaluationRow): SpendingCap {
  return { amount: spendingCap ?? undefined, version: capVersion };
}

export function setSpendingCap(
  store: ApiStore,
  team: string,
  { id, spendingCap }: SetSpendingCapRequest,
): Promise<EvaluationRow> {
  return store.transaction(async (db, publish) => {
    const before = await findEvaluation(db, team, id, true);
    checkCap(spendingCap, await findCheckpoint(db, team, before.model, before.checkpoint));
    if (before.spendingCap === (spendingCap ?? null)) return before;
    const row = await db
      .updateTable("evaluations")
      .set({ spendingCap: spendingCap ?? null, capVersion: before.capVersion + 1 })
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirstOrThrow();
    publish("evaluation.capped", { evaluation: { team, id, revision: row.revision }, cap: capOf(row) });
    return row;
  });
}
