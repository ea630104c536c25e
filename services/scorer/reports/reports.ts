import { type Kysely, sql } from "kysely";
import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { counted } from "../../../core/base/wording.ts";
import { GATE_PASSED } from "../../../core/comparison/gate/interim.ts";
import type { TrialResult } from "../../../core/evaluation/results.ts";
import { requireBudgets } from "../../../core/protocols/budget/choose-grid.ts";
import type { ReportInput } from "../../../core/protocols/common/protocol.ts";
import type { buildReport } from "../../../core/protocols/report.ts";
import { rubricVersion } from "../../../core/scoring/open-ended/judge.ts";
import { json } from "../../../platform/database/database.ts";
import type { Job, Worker } from "../../../platform/jobs/dispatcher.ts";
import { publishFault } from "../../../platform/jobs/faults.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type {
  Answer,
  Failure,
  GetReportRequest,
  Outcome,
  PlannedItem,
  Report,
  RunWarnings,
  Warning,
} from "../../../protos/types.ts";
import { hasEveryOutcome, type ScoringState, saveScoringState } from "../outcomes/scoring-state.ts";
import { optionProbabilitiesOf } from "../outcomes/trials.ts";
import type { ScorerStore, ScorerTables } from "../tables.ts";

type Db = Kysely<ScorerTables>;

const REPORTS_AT_ONCE = 2;

/** Writes the report of each revision that has all its outcomes, or has been stopped. */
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
      await writeReport(store, job);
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

function readEvaluation(db: Db, id: string): Promise<{ team: string; scoringState: ScoringState; due: boolean }> {
  return db.selectFrom("evaluations").selectAll().where("id", "=", id).forUpdate().executeTakeFirstOrThrow();
}

async function writeReport(store: ScorerStore, { id, lease, aborted }: Job): Promise<void> {
  const { team, scoringState, due } = await readEvaluation(store.db, id);
  const { revision, request } = scoringState;
  if (!due || !request) return;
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
      ...(stop && { stopped: true }),
      ...(stop?.reason === GATE_PASSED && { passedEarly: true }),
    },
    warnings: runWarnings(scoringState),
    stoppedEarly: stop !== undefined,
  };
  const report = await callInThread<typeof buildReport>("core/protocols/report.ts", "buildReport", input, aborted);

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
  const again = await callInThread<typeof buildReport>("core/protocols/report.ts", "buildReport", input, signal);
  return { ...report, budget: budget && { ...budget, cascades: again.budget?.cascades } };
}

function scoringWarnings({ cutReplies, judging }: ScoringState): Warning[] {
  const message =
    `The token limit cut ${counted(cutReplies ?? 0, "reply", "replies")} short, and only what had been written is ` +
    "scored. --max-tokens sets the limit.";
  return [...(cutReplies ? [{ reason: "REPLIES_CUT", message }] : []), ...(judging?.warning ? [judging.warning] : [])];
}

export async function readResults(db: Db, evaluation: string): Promise<{ items: string[]; results: TrialResult[] }> {
  const planned = await db.selectFrom("items").select(["key", "item"]).where("evaluation", "=", evaluation).execute();
  const items = new Map(planned.map(({ key, item }) => [key, item]));
  const rows = await db
    .selectFrom("trials")
    .select(["itemKey", "condition", "outcome", "score", "choice"])
    // Replies can be long, and the statistics need only their probabilities. JSON operators fail on a reply's \u0000.
    .select(
      sql<Omit<
        Answer,
        "id"
      > | null>`case when outcome = 'failed' or answer::text like '%"byLetter"%' then coalesce(judgement, answer) end`.as(
        "answer",
      ),
    )
    .where("evaluation", "=", evaluation)
    .where("outcome", "is not", null)
    .execute();
  const results = rows.map(({ itemKey, condition, outcome, score, choice, answer }): TrialResult => {
    const { number: _number, id, frames, ...facts } = items.get(itemKey) as PlannedItem;
    const reading = { outcome: outcome as Outcome, score: score ?? undefined, choice: choice ?? undefined };
    const answered = answer && {
      failure: answer.failure,
      optionProbabilities: optionProbabilitiesOf(answer, facts.options),
    };
    return { item: id, condition, ...facts, frames: frames[condition], ...reading, ...answered };
  });
  return { items: planned.map(({ item }) => item.id), results };
}
