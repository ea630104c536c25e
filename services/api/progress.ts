// Tracks an evaluation's progress from the events of the other services.

import type { Transaction, Updateable } from "kysely";
import { SUPERSEDED } from "../../core/comparison/verdict.ts";
import { parseAuxiliaryId } from "../../core/evaluation/model-roles.ts";
import { totalOutcomes } from "../../core/evaluation/results.ts";
import { isProbeBuild } from "../../core/studies/probes/building/funnel.ts";
import type { EventHandlers } from "../../platform/bus/delivery.ts";
import type { Publish } from "../../platform/bus/store.ts";
import { json } from "../../platform/database/database.ts";
import type { EvaluationRevision } from "../../protos/types.ts";
import { findEvaluation } from "./evaluations/evaluations.ts";
import { stop } from "./evaluations/lifecycle.ts";
import type { Watches } from "./evaluations/watch.ts";
import { reopenDependents } from "./suites/verdicts.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "./tables.ts";
import { announceEvaluation } from "./webhooks/deliveries.ts";

type Changes = Updateable<ApiTables["evaluations"]>;

export function followProgress(store: ApiStore, watches: Watches): EventHandlers {
  /** Ignores events of an earlier revision, or of a revision that already has its report. */
  async function whileOpen(
    { team, id, revision }: EvaluationRevision,
    work: (row: EvaluationRow, db: Transaction<ApiTables>, publish: Publish) => Promise<unknown>,
  ): Promise<void> {
    if (isProbeBuild(id)) return;
    return store.transaction(async (db, publish) => {
      const row = await findEvaluation(db, team, parseAuxiliaryId(id).owner, true);
      if (row.revision === revision && !row.reportReady) await work(row, db, publish);
    });
  }

  function update(evaluation: EvaluationRevision, changesTo: (row: EvaluationRow) => Changes | false): Promise<void> {
    return whileOpen(evaluation, async (row, db) => {
      const changes = changesTo(row);
      if (changes) await db.updateTable("evaluations").set(changes).where("id", "=", row.id).execute();
    });
  }

  return {
    "evaluation.progressed": ({ evaluation, outcomes, trials }) =>
      update(
        evaluation,
        (row) => totalOutcomes(outcomes) > totalOutcomes(row.outcomes) && { outcomes: json(outcomes), trials },
      ),
    "evaluation.waiting": ({ evaluation, service, ...wait }) =>
      update(evaluation, ({ waits }) => {
        const { role } = parseAuxiliaryId(evaluation.id);
        const isLatest = wait.unixMilliseconds >= (waits[role ?? service]?.unixMilliseconds ?? 0);
        const waitingFor = role && wait.waitingFor ? `${wait.waitingFor} (the ${role})` : wait.waitingFor;
        return isLatest && { waits: json({ ...waits, [role ?? service]: { ...wait, waitingFor } }) };
      }),
    "evaluation.built": ({ evaluation }) => update(evaluation, () => ({ built: true })),
    "evaluation.paused": ({ evaluation, capVersion }) =>
      update(evaluation, (row) => capVersion === row.capVersion && { pausedAtCap: capVersion }),
    "evaluation.failed": ({ evaluation, cause }) =>
      whileOpen(evaluation, async (row, db, publish) => {
        if (row.state !== "running") return;
        const { role } = parseAuxiliaryId(evaluation.id);
        const message = role ? `The ${role}: ${cause.message}` : cause.message;
        await stop(db, publish, row, cause.reason === SUPERSEDED ? "cancelled" : "failed", { ...cause, message });
      }),
    "evaluation.scored": ({ evaluation, outcomes, partial }) =>
      whileOpen(evaluation, async ({ id }, db) => {
        const ended = await db
          .updateTable("evaluations")
          .set({
            outcomes: json(outcomes),
            reportReady: true,
            // A stop that came after the last outcome has no effect.
            ...(partial
              ? {}
              : { state: "completed", failure: null, endTime: new Date(), trials: totalOutcomes(outcomes) }),
          })
          .where("id", "=", id)
          .returningAll()
          .executeTakeFirstOrThrow();
        if (!partial) await reopenDependents(db, ended);
        await announceEvaluation(db, ended);
      }).then(() => watches.changed(evaluation.team, [evaluation.id])),
  };
}
