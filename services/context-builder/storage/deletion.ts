import type { Dataset, EvaluationDeleted } from "../../../protos/types.ts";
import { getDataset } from "../datasets/datasets.ts";
import type { BuilderStore } from "../tables.ts";

/** The evaluation's frames stay until garbage collection. */
export function forgetEvaluation(store: BuilderStore, { evaluation }: EvaluationDeleted): Promise<void> {
  return store.transaction(async (db) => {
    // The build is deleted first, since every writer of the other tables locks the build's row.
    for (const table of ["builds", "batches", "captions", "passedJudges"] as const) {
      await db.deleteFrom(table).where("evaluation", "=", evaluation.id).execute();
    }
  });
}

/** The dataset's uploads stay until garbage collection. Files that it names by their paths are never touched. */
export async function deleteDataset(store: BuilderStore, team: string, id: string): Promise<Dataset> {
  const dataset = await getDataset(store, team, id);
  await store.db.deleteFrom("datasets").where("team", "=", team).where("id", "=", dataset.id).execute();
  return dataset;
}
