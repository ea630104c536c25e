import { type Kysely, sql } from "kysely";
import { GATE_PASSED } from "../../../core/comparison/gate/interim.ts";
import { json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { CreateCheckpointRequest, Suite, SuiteEntry } from "../../../protos/types.ts";
import { mintId } from "../auth/caller.ts";
import { planExperiment, recordEvaluation, requireServer } from "../evaluations/lifecycle.ts";
import { type CheckpointRow, readPosted, saveCheckpoint, wouldMove } from "../models/checkpoints.ts";
import { requireRoles } from "../models/model-roles.ts";
import type { ApiStore, ApiTables } from "../tables.ts";
import { findSuite } from "./suites.ts";
import { findVerdict } from "./verdicts.ts";

/** The checkpoint, its verdict and its evaluations commit together, and only once however often it is posted. */
export async function postCheckpoint(
  store: ApiStore,
  peers: Peers,
  request: CreateCheckpointRequest,
  caller: Caller,
): Promise<CheckpointRow> {
  const { team } = caller;
  const posted = readPosted(request);
  const { model, name } = posted;
  const suite = await dueSuite(store.db, team, request);
  if (!suite) {
    // Moving a checkpoint also moves its running evaluations.
    if (await wouldMove(store.db, team, posted)) await requireServer(peers, posted, caller);
    return store.transaction((db, publish) => saveCheckpoint(db, publish, team, posted, false));
  }

  const serves = await requireServer(peers, posted, caller);
  const planned = await Promise.all(
    suite.entries.map(async (entry) => ({ entry, experiment: await planExperiment(peers, entry, caller) })),
  );
  for (const { experiment } of planned)
    await requireRoles(store.db, peers, experiment.estimate.settings, caller, posted);
  return store.transaction(async (db, publish) => {
    const checkpoint = await saveCheckpoint(db, publish, team, posted, suite.keepLatestOnly ?? false);
    const verdict = await db
      .insertInto("verdicts")
      .values({ id: mintId(), team, model, checkpoint: name, suite: json(suite), pending: true })
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst();
    for (const { entry, experiment } of verdict ? planned : []) {
      if (!(await isDue(db, entry, checkpoint))) continue;
      await recordEvaluation(db, publish, checkpoint, experiment, {
        verdict: verdict?.id,
        suiteEntry: entry.name,
        serves,
        stopEarly: entry.stopEarly ? {} : undefined,
        passEarly: entry.passEarly ? {} : undefined,
      });
    }
    return checkpoint;
  });
}

/** The suite that posting this checkpoint would start. */
export async function dueSuite(
  db: Kysely<ApiTables>,
  team: string,
  request: CreateCheckpointRequest,
): Promise<Suite | undefined> {
  const { model, name } = readPosted(request);
  const suite = request.skipSuite ? undefined : await findSuite(db, team, model);
  return suite?.entries.length && !(await findVerdict(db, team, model, name)) ? suite : undefined;
}

/** Uses ranges of steps, not exact multiples: a run may never save at a multiple, or that checkpoint may be lost. */
async function isDue(
  db: Kysely<ApiTables>,
  { name, everySteps }: SuiteEntry,
  { team, model, step }: CheckpointRow,
): Promise<boolean> {
  if (everySteps === undefined || step === null) return true;
  const first = Math.floor(step / everySteps) * everySteps;
  const covering = await db
    .selectFrom("evaluations")
    .innerJoin("checkpoints", "checkpoints.id", "evaluations.checkpointId")
    .select("evaluations.id")
    .where((row) => row.and({ "evaluations.team": team, "evaluations.model": model, suiteEntry: name }))
    .where((row) =>
      row.or([row("state", "in", ["running", "completed"]), sql<boolean>`failure ->> 'reason' = ${GATE_PASSED}`]),
    )
    .where((row) => row.between("step", first, Math.min(first + everySteps - 1, 2 ** 31 - 1)))
    .executeTakeFirst();
  return covering === undefined;
}
