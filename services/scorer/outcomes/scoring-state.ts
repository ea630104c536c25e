import { type Kysely, type RawBuilder, sql, type Transaction } from "kysely";
import { noOutcomes, totalOutcomes } from "../../../core/evaluation/results.ts";
import { readersAfter } from "../../../core/scoring/answers/reader.ts";
import type { ControlAnswers } from "../../../core/scoring/open-ended/judge-check.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import { json } from "../../../platform/database/database.ts";
import type {
  CallTarget,
  Choices,
  EvaluationRevision,
  Failure,
  Lineage,
  OutcomeCounts,
  PlanStage,
  PreflightSummary,
  Provenance,
  ServerIdentity,
  Warning,
} from "../../../protos/types.ts";
import type { ScorerStore, ScorerTables } from "../tables.ts";

/** What the scorer has heard of an evaluation so far. Its events come in any order, so any part may be missing. */
export interface ScoringState {
  /** The highest revision that any event has named. */
  revision: number;
  request?: { revision: number; provenance: Provenance; lineage: Lineage; warnings: Warning[] };
  plan?: { conditions: string[]; trials: number; stage?: PlanStage };
  /** For a plan in stages. A retry keeps them. */
  choices?: Choices;
  outcomes: OutcomeCounts;
  warnings: Warning[];
  versions: Record<string, string>;
  calibration: boolean;
  server?: ServerIdentity;
  preflight?: PreflightSummary;
  /** Open-ended replies that the token limit cut short. */
  cutReplies?: number;
  /** The fields from here on are about the latest revision only. */
  judging?: Judging;
  built?: true;
  stopped?: Failure;
  reported?: true;
}

export interface Judging {
  target: CallTarget;
  rubric: string;
  maxTokens: number;
  /** How many have been sent. */
  batches: number;
  controls: ControlAnswers;
  /** Absent until its check has ended. */
  passed?: boolean;
  warning?: Warning;
}

export type ScorerTransaction = Transaction<ScorerTables>;

/** A trial that failed without a reply, and not at its judge. */
export const FAILED_CALL = sql<boolean>`(outcome is not distinct from 'failed' and judgement is null)`;

/** Updates the scoring state under its row's lock. `current` is false for an event of an earlier or ended revision. */
export function updateScoringState(
  store: ScorerStore,
  { team, id, revision }: EvaluationRevision,
  change: (scoringState: ScoringState, current: boolean, db: ScorerTransaction, publish: Publish) => unknown,
  { rescoring = false } = {},
): Promise<void> {
  return store.transaction(async (db, publish) => {
    const first: ScoringState = { revision, outcomes: noOutcomes(), warnings: [], versions: {}, calibration: false };
    const { scoringState } = await db
      .insertInto("evaluations")
      .values({ id, team, scoringState: json(first), due: false })
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ team }))
      .returning("scoringState")
      .executeTakeFirstOrThrow();
    const before = totalOutcomes(scoringState.outcomes);
    const opensRevision = revision > scoringState.revision;
    if (opensRevision) await openRevision(db, id, scoringState, revision, rescoring);
    await change(
      scoringState,
      revision === scoringState.revision && !scoringState.stopped && !scoringState.reported,
      db,
      publish,
    );
    await saveScoringState(db, id, scoringState);
    if (opensRevision || totalOutcomes(scoringState.outcomes) !== before) announce(publish, team, id, scoringState);
  });
}

export interface Scoring {
  team: string;
  scoringState: ScoringState;
  due: boolean;
}

export function readEvaluation(db: Kysely<ScorerTables>, id: string): Promise<Scoring> {
  return db.selectFrom("evaluations").selectAll().where("id", "=", id).forUpdate().executeTakeFirstOrThrow();
}

export async function saveScoringState(db: ScorerTransaction, id: string, scoringState: ScoringState): Promise<void> {
  await db
    .updateTable("evaluations")
    .set({ scoringState: json(scoringState), due: isDue(scoringState) })
    .where("id", "=", id)
    .execute();
}

/** Call it before the outcomes that the reader has given are counted. */
export function noteReader({ versions, outcomes }: ScoringState): void {
  versions.reader = readersAfter(versions.reader, totalOutcomes(outcomes) > outcomes.failed);
}

export function hasEveryOutcome({ plan, outcomes }: ScoringState): boolean {
  return totalOutcomes(outcomes) === plan?.trials && plan.stage?.endsAfter === undefined;
}

/** A stage has all its outcomes, and the next has yet to be chosen. */
export function awaitsChoice({ plan, choices, outcomes, stopped }: ScoringState): boolean {
  const { number, endsAfter } = plan?.stage ?? {};
  return !stopped && number === (choices?.stage ?? 0) && totalOutcomes(outcomes) === endsAfter;
}

function isDue(scoringState: ScoringState): boolean {
  if (scoringState.reported || scoringState.request?.revision !== scoringState.revision) return false;
  return (
    scoringState.stopped !== undefined ||
    awaitsChoice(scoringState) ||
    (scoringState.built === true && hasEveryOutcome(scoringState))
  );
}

/** A new revision keeps every reply. Unless it only rescores them, it forgets the failed calls, to make them again. */
async function openRevision(
  db: ScorerTransaction,
  id: string,
  scoringState: ScoringState,
  revision: number,
  rescoring: boolean,
): Promise<void> {
  await db
    .deleteFrom("trials")
    .where("evaluation", "=", id)
    .where((row) => row.or([row("sequence", "is", null), ...(rescoring ? [] : [FAILED_CALL])]))
    .execute();
  await regrade(db, id, sql`(outcome is null or outcome = 'failed')`);
  const outcomes = { ...scoringState.outcomes, failed: 0 };
  Object.assign(scoringState, {
    revision,
    outcomes,
    judging: undefined,
    built: undefined,
    stopped: undefined,
    reported: undefined,
  });
}

/** Forgets every score. Failed calls stay as they are. */
export async function beginRescoring(db: ScorerTransaction, id: string, scoringState: ScoringState): Promise<void> {
  await regrade(db, id, sql`outcome is not null`);
  delete scoringState.versions.reader;
  Object.assign(scoringState, { built: true, outcomes: { ...noOutcomes(), failed: await countFailedCalls(db, id) } });
}

export async function countFailedCalls(db: Kysely<ScorerTables>, id: string): Promise<number> {
  const failed = db.selectFrom("trials").where("evaluation", "=", id).where(FAILED_CALL);
  return (await failed.select(sql<number>`count(*)::integer`.as("count")).executeTakeFirstOrThrow()).count;
}

async function regrade(db: ScorerTransaction, id: string, which: RawBuilder<boolean>): Promise<void> {
  await db
    .updateTable("trials")
    .set({ outcome: null, score: null, judgement: null, queued: true })
    .where("evaluation", "=", id)
    .where(which)
    .where((row) => row.not(FAILED_CALL))
    .execute();
}

function announce(publish: Publish, team: string, id: string, { revision, outcomes, plan }: ScoringState): void {
  publish("evaluation.progressed", {
    evaluation: { team, id, revision },
    outcomes,
    trials: plan?.stage && plan.trials,
  });
}
