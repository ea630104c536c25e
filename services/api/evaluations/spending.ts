import { FramegaugeError } from "../../../core/base/errors.ts";
import type { Serving, SetSpendingCapRequest, SpendingCap } from "../../../protos/types.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import { servingsOf } from "../models/model-roles.ts";
import type { ApiStore, EvaluationRow } from "../tables.ts";
import { findEvaluation } from "./evaluations.ts";

/** `called` are the checkpoints that the cap covers. Those without a price cost nothing. */
export function checkCap(amount: number | undefined, called: Serving[]): void {
  if (amount === undefined) return;
  const refuse = (reason: string, message: string): never => {
    throw new FramegaugeError("invalid", reason, message);
  };
  if (!(amount > 0)) refuse("SPENDING_CAP_INVALID", "A spending cap must be above 0.");
  if (!called.some(({ price }) => price))
    refuse("PRICE_MISSING", "A spending cap needs a price (--price, --judge-price).");
  if (called.some(({ offline, price }) => offline && price)) {
    refuse("SPENDING_CAP_INVALID", "No spending cap can hold back calls that are made offline.");
  }
}

export function capOf({ spendingCap, capVersion, capSharedAs }: EvaluationRow): SpendingCap {
  return { amount: spendingCap ?? undefined, version: capVersion, sharedAs: capSharedAs ?? undefined };
}

export function setSpendingCap(
  store: ApiStore,
  team: string,
  { id, spendingCap }: SetSpendingCapRequest,
): Promise<EvaluationRow> {
  return store.transaction(async (db, publish) => {
    const asked = await findEvaluation(db, team, id);
    const { capSharedAs } = asked;
    const sharing = await db
      .selectFrom("evaluations")
      .selectAll()
      .where((row) => row.and(capSharedAs ? { team, capSharedAs } : { id }))
      .orderBy("sequence")
      .forUpdate()
      .execute();
    for (const before of sharing) {
      const checkpoint = await findCheckpoint(db, team, before.model, before.checkpoint);
      if (spendingCap !== undefined) checkCap(spendingCap, await servingsOf(db, checkpoint, before.settings));
      if (before.spendingCap === (spendingCap ?? null)) continue;
      const row = await db
        .updateTable("evaluations")
        .set({ spendingCap: spendingCap ?? null, capVersion: before.capVersion + 1 })
        .where("id", "=", before.id)
        .returningAll()
        .executeTakeFirstOrThrow();
      publish("evaluation.capped", { evaluation: { team, id: row.id, revision: row.revision }, cap: capOf(row) });
    }
    return findEvaluation(db, team, id);
  });
}
