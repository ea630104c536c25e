// Plans what a deletion would remove. The rows are locked, so that nothing starts on them meanwhile.
import type { Selectable, Transaction } from "kysely";
import { notFound } from "../../../core/base/errors.ts";
import { anyOf } from "../../../platform/database/database.ts";
import type { GetCheckpointRequest } from "../../../protos/types.ts";
import { findEvaluation } from "../evaluations/evaluations.ts";
import { type CheckpointRow, findCheckpoint } from "../models/checkpoints.ts";
import { getModel } from "../models/models.ts";
import type { SweepTable } from "../sweeps/table.ts";
import type { ApiTables, EvaluationRow } from "../tables.ts";

type Db = Transaction<ApiTables>;
export type SweepRow = Pick<Selectable<SweepTable>, "id" | "runs">;

export interface DeletionPlan {
  team: string;
  kind: "evaluation" | "sweep" | "checkpoint" | "model" | "dataset";
  /** The name that the user knows. */
  name: string;
  models: string[];
  checkpoints: CheckpointRow[];
  datasets: string[];
  sweeps: SweepRow[];
  evaluations: EvaluationRow[];
}

function nothing(team: string, kind: DeletionPlan["kind"], name: string): DeletionPlan {
  return { team, kind, name, models: [], checkpoints: [], datasets: [], sweeps: [], evaluations: [] };
}

export async function planForEvaluation(db: Db, team: string, id: string): Promise<DeletionPlan> {
  return { ...nothing(team, "evaluation", id), evaluations: [await findEvaluation(db, team, id, true)] };
}

export async function planForSweep(db: Db, team: string, id: string): Promise<DeletionPlan> {
  const query = db.selectFrom("sweeps").select(["id", "runs"]).forUpdate();
  const sweep = await query.where((row) => row.and({ team, id })).executeTakeFirst();
  if (!sweep) throw notFound("sweep", id);
  const ids = sweep.runs.map(({ evaluation }) => evaluation);
  const evaluations = await lockedEvaluations(db, team).where("id", "=", anyOf(ids)).execute();
  return { ...nothing(team, "sweep", id), sweeps: [sweep], evaluations };
}

export async function planForCheckpoint(
  db: Db,
  team: string,
  { model, checkpoint }: GetCheckpointRequest,
): Promise<DeletionPlan> {
  await findCheckpoint(db, team, model, checkpoint);
  const checkpoints = await lockCheckpoints(db, { team, model, name: checkpoint });
  return {
    ...nothing(team, "checkpoint", checkpoint),
    checkpoints,
    ...(await runsOf(db, team, { model, checkpoint })),
  };
}

export async function planForModel(db: Db, team: string, model: string): Promise<DeletionPlan> {
  const row = db.selectFrom("models").select("name").forUpdate();
  await row.where((one) => one.and({ team, name: model })).execute();
  await getModel(db, team, model);
  const checkpoints = await lockCheckpoints(db, { team, model });
  return { ...nothing(team, "model", model), models: [model], checkpoints, ...(await runsOf(db, team, { model })) };
}

export async function planForDataset(db: Db, team: string, dataset: string): Promise<DeletionPlan> {
  return { ...nothing(team, "dataset", dataset), datasets: [dataset], ...(await runsOf(db, team, { dataset })) };
}

export function sweepsOf(db: Db, team: string): Promise<SweepRow[]> {
  return db.selectFrom("sweeps").select(["id", "runs"]).where("team", "=", team).orderBy("sequence").execute();
}

/** The evaluations, and the sweeps that have no other evaluations. */
async function runsOf(
  db: Db,
  team: string,
  owner: Partial<Pick<EvaluationRow, "model" | "checkpoint" | "dataset">>,
): Promise<Pick<DeletionPlan, "evaluations" | "sweeps">> {
  const evaluations = await lockedEvaluations(db, team)
    .where((row) => row.and(owner))
    .execute();
  const ids = new Set(evaluations.map(({ id }) => id));
  const sweeps = (await sweepsOf(db, team)).filter(({ runs }) => runs.every(({ evaluation }) => ids.has(evaluation)));
  return { evaluations, sweeps };
}

function lockedEvaluations(db: Db, team: string) {
  return db.selectFrom("evaluations").selectAll().where("team", "=", team).orderBy("sequence").forUpdate();
}

function lockCheckpoints(db: Db, which: { team: string; model: string; name?: string }): Promise<CheckpointRow[]> {
  const query = db.selectFrom("checkpoints").selectAll().orderBy("sequence").forUpdate();
  return query.where((row) => row.and(which)).execute();
}
