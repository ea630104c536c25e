import type { Kysely, Selectable } from "kysely";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { totalOutcomes } from "../../../core/evaluation/results.ts";
import { anyOf } from "../../../platform/database/database.ts";
import type { Blockers } from "../../../platform/runtime/blockers.ts";
import type { EntryVerdict, GetCheckpointRequest, Judgement, SuiteEntry, Verdict } from "../../../protos/types.ts";
import { waitingFor } from "../evaluations/waiting-for.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import type { ApiTables, EvaluationRow } from "../tables.ts";

type Db = Kysely<ApiTables>;
export type VerdictRow = Selectable<ApiTables["verdicts"]>;

export function findVerdict(db: Db, team: string, model: string, checkpoint: string): Promise<VerdictRow | undefined> {
  return db
    .selectFrom("verdicts")
    .selectAll()
    .where((row) => row.and({ team, model, checkpoint }))
    .executeTakeFirst();
}

export function evaluationsOf(db: Db, { id }: VerdictRow): Promise<EvaluationRow[]> {
  return db.selectFrom("evaluations").selectAll().where("verdict", "=", id).orderBy("sequence").execute();
}

export function notDue({ name, everySteps }: SuiteEntry): EntryVerdict {
  return { entry: name, summary: `It runs every ${everySteps} steps, and is not due.`, judgements: [] };
}

export async function getVerdict(
  db: Db,
  team: string,
  request: GetCheckpointRequest,
  blockers: Blockers,
): Promise<Verdict> {
  const { model, name: checkpoint, step } = await findCheckpoint(db, team, request.model, request.checkpoint);
  const row = await findVerdict(db, team, model, checkpoint);
  if (!row) {
    const message = `No suite has run on "${checkpoint}". Give the model one, and post the checkpoint again.`;
    throw new FramegaugeError("not-found", "VERDICT_NOT_FOUND", message);
  }
  if (row.decided && !row.pending) return row.decided;

  const own = await evaluationsOf(db, row);
  const reference = await db.selectFrom("evaluations").selectAll().where("id", "=", row.awaits).execute();
  const awaited = [...own, ...reference].filter(({ reportReady }) => !reportReady);
  const progressOf = (evaluation: EvaluationRow): string => {
    const done = `${totalOutcomes(evaluation.outcomes)} of ${evaluation.trials} trials`;
    return evaluation.reportReady ? `${done}.` : `${done}, waiting for ${waitingFor(evaluation, blockers)}.`;
  };
  const nameOf = (evaluation: EvaluationRow): string =>
    own.includes(evaluation) ? evaluation.suiteEntry : `The reference "${evaluation.checkpoint}"`;
  return {
    model,
    checkpoint,
    step: step ?? undefined,
    state: "pending",
    summary: awaited.map((one) => `${nameOf(one)}: ${progressOf(one)}`).join(" ") || "The results are being compared.",
    revision: (row.decided?.revision ?? 0) + 1,
    entries: row.suite.entries.map((entry) => {
      const evaluation = own.find(({ suiteEntry }) => suiteEntry === entry.name);
      return evaluation
        ? { entry: entry.name, evaluation: evaluation.id, summary: progressOf(evaluation), judgements: [] }
        : notDue(entry);
    }),
    awaitedEvaluations: awaited.map(({ id }) => id),
  };
}

/** Reopens the verdicts that were inconclusive because this evaluation was missing or incomplete. */
export async function reopenDependents(db: Db, reference: EvaluationRow): Promise<void> {
  const { team, experiment, model, checkpoint, revision } = reference;
  const undecided = await db
    .selectFrom("verdicts")
    .innerJoin("evaluations", "evaluations.verdict", "verdicts.id")
    .select(["verdicts.id", "decided", "suiteEntry"])
    .where((row) => row.and({ "verdicts.team": team, experiment, pending: false }))
    .execute();
  const lacksIt = ({ against, result, comparison }: Judgement): boolean =>
    result === "inconclusive" &&
    against?.model === model &&
    against.checkpoint === checkpoint &&
    (!comparison || revision > 1);
  const dependents = undecided.filter(({ decided, suiteEntry }) =>
    decided?.entries.some(({ entry, judgements }) => entry === suiteEntry && judgements.some(lacksIt)),
  );
  await db
    .updateTable("verdicts")
    .set({ pending: true })
    .where("id", "=", anyOf(dependents.map(({ id }) => id)))
    .execute();
}
