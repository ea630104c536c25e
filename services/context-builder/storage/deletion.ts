import { FramegaugeError } from "../../../core/base/errors.ts";
import type { Dataset, Deletion, EvaluationDeleted } from "../../../protos/types.ts";
import { getDataset } from "../datasets/datasets.ts";
import { findBuild } from "../probes/builds.ts";
import type { ProbeStore } from "../probes/tables.ts";
import type { BuilderStore } from "../tables.ts";

/** Its frames stay until they are collected. */
export function forgetEvaluation(store: BuilderStore, { evaluation }: EvaluationDeleted): Promise<void> {
  return store.transaction(async (db) => {
    // The build first, since whatever writes the others holds its row's lock.
    for (const table of ["builds", "batches", "captions", "passedJudges"] as const) {
      await db.deleteFrom(table).where("evaluation", "=", evaluation.id).execute();
    }
  });
}

/** Its uploads stay until they are collected. Files that it names by their paths are never touched. */
export async function deleteDataset(store: BuilderStore, team: string, id: string): Promise<Dataset> {
  const dataset = await getDataset(store, team, id);
  await store.db.deleteFrom("datasets").where("team", "=", team).where("id", "=", dataset.id).execute();
  return dataset;
}

/** The other services know a build as an evaluation. */
export function deleteProbeBuild(store: ProbeStore, team: string, id: string): Promise<Deletion> {
  return store.transaction(async (db, publish) => {
    const { state, revision } = await findBuild(db, team, id, true);
    if (state === "running")
      throw new FramegaugeError("precondition", "BUILD_IN_USE", `${id} is running. Cancel it first.`);
    await db.deleteFrom("probeBuilds").where("id", "=", id).execute();
    publish("evaluation.deleted", { evaluation: { team, id, revision } });
    return { models: [], checkpoints: [], datasets: [], sweeps: [], evaluations: [], probeBuilds: [id] };
  });
}
