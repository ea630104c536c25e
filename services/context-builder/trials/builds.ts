import { encode } from "../../../protos/codec.ts";
import type { EvaluationRequested, EvaluationStopped } from "../../../protos/types.ts";
import type { BuilderStore } from "../tables.ts";

export async function recordRequest(store: BuilderStore, event: EvaluationRequested): Promise<void> {
  if (event.rescoring) return;
  return record(store, event.evaluation.id, event.evaluation.revision, encode("EvaluationRequested", event));
}

/** Writes a row even if the request has not arrived yet, so that the request is dropped when it arrives. */
export function recordStop(store: BuilderStore, { evaluation }: EvaluationStopped): Promise<void> {
  return record(store, evaluation.id, evaluation.revision, null);
}

async function record(
  store: BuilderStore,
  evaluation: string,
  revision: number,
  request: Buffer | null,
): Promise<void> {
  const build = { revision, request, groupsDone: 0, batchesDone: 0, stagesBuilt: 0 };
  await store.db
    .insertInto("builds")
    .values({ evaluation, ...build })
    .onConflict((conflict) =>
      conflict
        .column("evaluation")
        .doUpdateSet(build)
        .where("builds.revision", request ? "<" : "<=", revision),
    )
    .execute();
}
