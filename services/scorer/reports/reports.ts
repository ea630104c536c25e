import { type Kysely, sql } from "kysely";
import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { counted } from "../../../core/base/wording.ts";
import { GATE_PASSED } from "../../../core/comparison/gate/interim.ts";
import { requireBudgets } from "../../../core/protocols/budget/choose-grid.ts";
import type { ReportInput } from "../../../core/protocols/common/protocol.ts";
import { rubricVersion } from "../../../core/scoring/open-ended/judge.ts";
import { json } from "../../../platform/database/database.ts";
import type { Job, Worker } from "../../../platform/jobs/dispatcher.ts";
import { publishFault } from "../../../platform/jobs/faults.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { Failure, GetReportRequest, Report, RunWarnings, Warning } from "../../../protos/types.ts";
import { readPrefill, readResults } from "../outcomes/results.ts";
import {
  awaitsChoice,
  hasEveryOutcome,
  readEvaluation,
  type Scoring,
  type ScoringState,
  saveScoringState,
} from "../outcomes/scoring-state.ts";
import type { ScorerStore, ScorerTables } from "../tables.ts";
import { chooseStage } from "./stages.ts";

type Db = Kysely<ScorerTables>;

const REPORTS_AT_ONCE = 2;

/** Writes the report of each revision that has all its outcomes, or has been stopped. Also ends stages. */
export function reportWorker(store: ScorerStore, { log, worksOn }: Platform): Worker {
  return {
    name: "report",
    capacity: REPORTS_AT_ONCE,
    async pending() {
      const due = await store.db
        .selectFrom("evaluations")
        .select(["id", "scoringState"])
        .where("due", "=", true)
        .execute();
      // If another command finished it, the `run` that started it would find it finished and repeat every model call.
      return due.filter(({ id, scoringState }) => scoringState.stopped || worksOn(id)).map(({ id }) => id);
    },
    async run(job) {
      const evaluation = await readEvaluation(store.db, job.id);
      if (!evaluation.due) return;
      if (awaitsChoice(evaluation.scoringState)) return chooseStage(store, job, evaluation.scoringState);
      await writeReport(store, job, evaluation);
      log.info({ evaluation: job.id }, "wrote a report");
    },
    onFault: (id, error, fatal) =>
      store.transaction(async (db, publish) => {
        const { team, scoringState } = await readEvaluation(db, id);
        publishFault(publish, "scorer", { team, id, revision: scoringState.revision }, error, fatal);
      }),
  };
}

export async function getReport(db: Db, team: string, { id, revision }: GetReportRequest): Promise<Report> {
  const row = await db
    .selectFrom("reports")
    .select("report")
    .where((report) => report.and({ team, evaluation: id, revision }))
    .orderBy("revision", "desc")
    .limit(1)
    .executeTakeFirst();
  if (row) return row.report;
  const subject = revision === undefined ? `Evaluation ${id}` : `Revision ${revision} of evaluation ${id}`;
  throw new FramegaugeError("not-found", "REPORT_NOT_READY", `${subject} has no report yet.`);
}

async function writeReport(
  store: ScorerStore,
  { id, lease, aborted }: Job,
  { team, scoringState }: Scoring,
): Promise<void> {
  const { revision, request } = scoringState;
  if (!request) return;
  const stop = stopOf(scoringState);
  const { provenance, lineage } = request;
  const rubric = provenance.settings?.rubric;
  const versions = {
    ...provenance.versions,
    ...scoringState.versions,
    ...(rubric && { rubric: rubricVersion(rubric) }),
  };
  const input: ReportInput = {
    kind: "trials",
    ...(await readResults(store.db, id)),
    conditions: scoringState.plan?.conditions,
    provenance: {
      ...provenance,
      revision,
      versions,
      calibration: scoringState.calibration,
      server: scoringState.server,
      preflight: scoringState.preflight,
      choices: scoringState.choices,
      prefill: await readPrefill(store.db, id, scoringState.plan?.trials),
      ...(stop && { stopped: true }),
      ...(stop?.reason === GATE_PASSED && { passedEarly: true }),
    },
    warnings: runWarnings(scoringState),
    stoppedEarly: stop !== undefined,
  };
  const report = await callInThread("buildReport", [input], aborted);

  await store.transaction(async (db, publish) => {
    const latest = await readEvaluation(db, id);
    // A retry that came meanwhile has changed the trials under this report.
    if (!latest.due || latest.scoringState.revision !== revision) return;
    const partial = stop !== undefined;
    // So that the index of queued replies holds only work that will be done. A retry queues them again.
    if (partial)
      await db
        .updateTable("trials")
        .set({ queued: false })
        .where("evaluation", "=", id)
        .where(sql<boolean>`queued`)
        .execute();
    await saveScoringState(db, id, { ...latest.scoringState, reported: true });
    await db
      .insertInto("reports")
      .values({ team, evaluation: id, revision, report: json(report), partial, ...lineage })
      .execute();
    publish("evaluation.scored", { evaluation: { team, id, revision }, outcomes: scoringState.outcomes, partial });
  }, lease);
}

/** A stop that came after the last outcome has no effect. */
function stopOf(scoringState: ScoringState): Failure | undefined {
  return hasEveryOutcome(scoringState) ? undefined : scoringState.stopped;
}

function runWarnings(scoringState: ScoringState): Warning[] {
  const stop = stopOf(scoringState);
  return [
    ...(stop ? [stop] : []),
    ...(scoringState.request?.warnings ?? []),
    ...scoringState.warnings,
    ...scoringWarnings(scoringState),
  ];
}

export async function getRunWarnings(db: Db, team: string, id: string): Promise<RunWarnings> {
  const row = await db
    .selectFrom("evaluations")
    .select("scoringState")
    .where((own) => own.and({ team, id }))
    .executeTakeFirst();
  return { warnings: row ? runWarnings(row.scoringState) : [] };
}

/** The stored report or, for another `maxLoss`, the same with its cascades worked out again. */
export async function getReportAsAsked(db: Db, request: GetReportRequest, { team, signal }: Caller): Promise<Report> {
  const { id, maxLoss } = request;
  const report = await getReport(db, team, request);
  if (maxLoss === undefined) return report;
  const { provenance, budget } = report;
  requireBudgets(provenance);
  if (!(maxLoss >= 0 && maxLoss <= 100)) {
    refuseProblems("REQUEST_INVALID", "the request", [{ field: "maxLoss", message: "must be from 0 to 100" }]);
  }
  const trials = await readResults(db, id);
  const { scoringState } = await readEvaluation(db, id);
  if (scoringState.revision !== provenance.revision) {
    const message = `Evaluation ${id} keeps the trials of revision ${scoringState.revision} alone, so maxLoss needs that one's report.`;
    throw new FramegaugeError("precondition", "REPORT_NOT_READY", message);
  }
  const input: ReportInput = {
    kind: "trials",
    ...trials,
    conditions: scoringState.plan?.conditions,
    provenance,
    warnings: [],
    maxLoss,
  };
  const again = await callInThread("buildReport", [input], signal);
  return { ...report, budget: budget && { ...budget, cascades: again.budget?.cascades } };
}

function scoringWarnings({ cutReplies, judging }: ScoringState): Warning[] {
  const message =
    `The token limit cut ${counted(cutReplies ?? 0, "reply", "replies")} short, and only what had been written is ` +
    "scored. --max-tokens sets the limit.";
  return [...(cutReplies ? [{ reason: "REPLIES_CUT", message }] : []), ...(judging?.warning ? [judging.warning] : [])];
}
