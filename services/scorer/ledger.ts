import type { Transaction } from "kysely";
import { noOutcomes, totalOutcomes } from "../../core/results.ts";
import { json } from "../../platform/database/database.ts";
import type { Publish } from "../../platform/database/store.ts";
import type {
  EvaluationRevision,
  Failure,
  Lineage,
  OutcomeCounts,
  Provenance,
  ServerIdentity,
  Warning,
} from "../../protos/types.ts";
import type { ScorerStore, ScorerTables } from "./tables.ts";

/** What the scorer has heard of an evaluation so far. Its events come in any order, so any part may be missing. */
export interface Ledger {
  /** The highest that any event has named. */
  revision: number;
  request?: { provenance: Provenance; lineage: Lineage; warnings: Warning[] };
  plan?: { conditions: string[]; trials: number };
  outcomes: OutcomeCounts;
  warnings: Warning[];
  versions: Record<string, string>;
  calibration: boolean;
  server?: ServerIdentity;
  /** These three are about the latest revision alone. */
  built?: true;
  stopped?: Failure;
  reported?: true;
}

export type ScorerTransaction = Transaction<ScorerTables>;

/** Changes a ledger under its row's lock. `current` is false for an event of an earlier or an ended revision. */
export function updateLedger(
  store: ScorerStore,
  { team, id, revision }: EvaluationRevision,
  change: (ledger: Ledger, current: boolean, db: ScorerTransaction) => unknown,
): Promise<void> {
  return store.transaction(async (db, publish) => {
    const first: Ledger = { revision, outcomes: noOutcomes(), warnings: [], versions: {}, calibration: false };
    const { ledger } = await db
      .insertInto("evaluations")
      .values({ id, team, ledger: json(first), due: false })
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ team }))
      .returning("ledger")
      .executeTakeFirstOrThrow();
    const before = totalOutcomes(ledger.outcomes);
    const opensRevision = revision > ledger.revision;
    if (opensRevision) await openRevision(db, id, ledger, revision);
    await change(ledger, revision === ledger.revision && !ledger.stopped && !ledger.reported, db);
    await saveLedger(db, id, ledger);
    if (opensRevision || totalOutcomes(ledger.outcomes) !== before) announce(publish, team, id, ledger);
  });
}

export async function saveLedger(db: ScorerTransaction, id: string, ledger: Ledger): Promise<void> {
  await db
    .updateTable("evaluations")
    .set({ ledger: json(ledger), due: isDue(ledger) })
    .where("id", "=", id)
    .execute();
}

export function hasEveryOutcome({ plan, outcomes }: Ledger): boolean {
  return totalOutcomes(outcomes) === plan?.trials;
}

function isDue(ledger: Ledger): boolean {
  if (ledger.reported || !ledger.request) return false;
  return ledger.stopped !== undefined || (ledger.built === true && hasEveryOutcome(ledger));
}

/** A new revision keeps every reply, and forgets the failures so that those trials can be answered again. */
async function openRevision(db: ScorerTransaction, id: string, ledger: Ledger, revision: number): Promise<void> {
  await db
    .deleteFrom("trials")
    .where("evaluation", "=", id)
    .where((row) => row.or([row("outcome", "=", "failed"), row("outcome", "is", null)]))
    .execute();
  const outcomes = { ...ledger.outcomes, failed: 0 };
  Object.assign(ledger, { revision, outcomes, built: undefined, stopped: undefined, reported: undefined });
}

function announce(publish: Publish, team: string, id: string, { revision, outcomes }: Ledger): void {
  publish("evaluation.progressed", { evaluation: { team, id, revision }, outcomes });
}
