// Handles the gateway's events about a build's auxiliary calls.
import { parseAuxiliaryId } from "../../../core/evaluation/model-roles.ts";
import { isProbeBuild } from "../../../core/studies/probes/building/funnel.ts";
import { json } from "../../../platform/database/database.ts";
import type { CallsAnswered, EvaluationFailed, EvaluationPaused, EvaluationWaiting } from "../../../protos/types.ts";
import { endBuild } from "./builds.ts";
import type { ProbeStore } from "./tables.ts";

export async function recordBuildAnswers(store: ProbeStore, { evaluation, answers }: CallsAnswered): Promise<void> {
  const { owner: build } = parseAuxiliaryId(evaluation.id);
  await store.transaction(async (db) => {
    for (const answer of answers) {
      await db
        .updateTable("probeCalls")
        .set({ answer: json(answer) })
        .where((row) => row.and({ build, id: answer.id, revision: evaluation.revision }))
        .where("answer", "is", null)
        .execute();
    }
  });
}

export async function recordBuildFailure(store: ProbeStore, { evaluation, cause }: EvaluationFailed): Promise<void> {
  const { owner: id, role } = parseAuxiliaryId(evaluation.id);
  if (!isProbeBuild(id)) return;
  const message = role ? `The ${role}: ${cause.message}` : cause.message;
  await store.transaction((db, publish) =>
    endBuild(db, publish, { ...evaluation, id }, "failed", { ...cause, message }),
  );
}

/** A build goes on by being asked for again, so at its cap it simply ends. */
export async function recordBuildPause(store: ProbeStore, { evaluation, capVersion }: EvaluationPaused): Promise<void> {
  const { owner: id } = parseAuxiliaryId(evaluation.id);
  if (!isProbeBuild(id)) return;
  await store.transaction(async (db, publish) => {
    const own = db.selectFrom("probeBuilds").select("id").forUpdate();
    if (!(await own.where((row) => row.and({ id, capVersion })).executeTakeFirst())) return;
    const message = "It has reached its spending cap, and needs a higher --spending-cap.";
    await endBuild(db, publish, { ...evaluation, id }, "failed", { reason: "SPENDING_CAP_REACHED", message });
  });
}

export async function recordBuildWait(
  store: ProbeStore,
  { evaluation, service, ...wait }: EvaluationWaiting,
): Promise<void> {
  const { owner: id, role } = parseAuxiliaryId(evaluation.id);
  if (!isProbeBuild(id)) return;
  await store.transaction(async (db) => {
    const own = db
      .selectFrom("probeBuilds")
      .select("waits")
      .where((row) => row.and({ ...evaluation, id }));
    const { waits } = (await own.forUpdate().executeTakeFirst()) ?? {};
    const waiter = role ?? service;
    if (!waits || wait.unixMilliseconds < (waits[waiter]?.unixMilliseconds ?? 0)) return;
    const waitingFor = role && wait.waitingFor ? `${wait.waitingFor} (the ${role})` : wait.waitingFor;
    await db
      .updateTable("probeBuilds")
      .set({ waits: json({ ...waits, [waiter]: { ...wait, waitingFor } }) })
      .where("id", "=", id)
      .execute();
  });
}
