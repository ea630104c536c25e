// Scores queued replies: at once, or by sending them to the judge and reading its grades.

import { type Kysely, type Selectable, type SelectQueryBuilder, sql } from "kysely";
import { groupBy, paginate } from "../../../core/base/collections.ts";
import { HIDDEN_ANSWER, isOpenEnded } from "../../../core/evaluation/item.ts";
import { auxiliaryOf, parseAuxiliaryId } from "../../../core/evaluation/model-roles.ts";
import { parseTrialId, trialId } from "../../../core/evaluation/plan.ts";
import { countOutcomes } from "../../../core/evaluation/results.ts";
import { readChoice } from "../../../core/scoring/answers/choice.ts";
import { readOutcome } from "../../../core/scoring/answers/outcome.ts";
import { auxiliaryGeneration, judgeMessages, readGrade } from "../../../core/scoring/open-ended/judge.ts";
import { checkJudge, controlCalls, isControl } from "../../../core/scoring/open-ended/judge-check.ts";
import type { TextMetric } from "../../../core/scoring/open-ended/metrics.ts";
import { answerIn, scoreOpenEnded } from "../../../core/scoring/open-ended/outcome.ts";
import { type Publish, ROWS_PER_INSERT } from "../../../platform/bus/store.ts";
import { anyOf, json } from "../../../platform/database/database.ts";
import type { Worker } from "../../../platform/jobs/dispatcher.ts";
import { publishFault, publishWaiting } from "../../../platform/jobs/faults.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { Call, CallsAnswered, EvaluationRevision, Outcome, PlannedItem, Reply } from "../../../protos/types.ts";
import type { ScorerStore, ScorerTables } from "../tables.ts";
import {
  type Judging,
  noteReader,
  type ScorerTransaction,
  type ScoringState,
  updateScoringState,
} from "./scoring-state.ts";

const SERVICE = "scorer";
const EVALUATIONS_AT_ONCE = 4;
const REPLIES_AT_ONCE = 100;

type TrialRow = Selectable<ScorerTables["trials"]>;
/** A trial that has a reply and no outcome. */
type Ungraded = TrialRow & { item: PlannedItem };

export function gradeWorker(store: ScorerStore, { worksOn }: Platform): Worker {
  const revisionOf = async (id: string): Promise<EvaluationRevision> => {
    const query = store.db.selectFrom("evaluations").select(["team", "scoringState"]).where("id", "=", id);
    const { team, scoringState } = await query.executeTakeFirstOrThrow();
    return { team, id, revision: scoringState.revision };
  };
  return {
    name: "grade",
    capacity: EVALUATIONS_AT_ONCE,
    async pending() {
      const waiting = store.db.selectFrom("trials").select("evaluation").where(sql<boolean>`queued`);
      const rows = await store.db
        .selectFrom("evaluations")
        .select(["id", "scoringState"])
        .where("id", "in", waiting)
        .execute();
      return rows.filter(({ id, scoringState }) => worksOn(id) && mayGrade(scoringState)).map(({ id }) => id);
    },
    async run({ id }) {
      const evaluation = await revisionOf(id);
      await updateScoringState(store, evaluation, async (scoringState, current, db, publish) => {
        if (current && mayGrade(scoringState)) await gradeSome(db, publish, evaluation, scoringState);
      });
    },
    async onFault(id, error, fatal) {
      const evaluation = await revisionOf(id);
      await store.transaction(async (_db, publish) => publishFault(publish, SERVICE, evaluation, error, fatal));
    },
  };
}

function mayGrade({ request, revision, judging, stopped }: ScoringState): boolean {
  return !stopped && request?.revision === revision && (!judging || judging.passed === true);
}

async function gradeSome(
  db: ScorerTransaction,
  publish: Publish,
  evaluation: EvaluationRevision,
  scoringState: ScoringState,
): Promise<void> {
  const { judging, request } = scoringState;
  const queued = await ungraded(db, evaluation.id).where(sql<boolean>`queued`).limit(REPLIES_AT_ONCE).execute();
  const calls: { call: Call; attempt: number }[] = [];
  const rows = queued.map(({ item, ...waiting }): TrialRow => {
    const row = { ...waiting, queued: false };
    const reply = row.answer.reply as Reply;
    if (!item.truth) {
      const choice = readChoice(reply.text, item.options) ?? null;
      return { ...row, outcome: "failed", choice, judgement: { failure: HIDDEN_ANSWER } };
    }
    if (!isOpenEnded(item)) {
      noteReader(scoringState);
      return { ...row, choice: null, ...readOutcome(reply, item) };
    }
    if (!judging)
      return { ...row, ...scoreOpenEnded(reply, item.truth, request?.provenance.settings?.metric as TextMetric) };
    const answer = answerIn(reply);
    if (typeof answer !== "string") return { ...row, ...answer };
    const messages = judgeMessages(judging.rubric, { question: item.question, reference: item.truth, answer });
    if (eventBytes(messages) > EVENT_PAGE_BYTES) {
      return { ...row, outcome: "failed", judgement: { failure: "the reply is too long to send to the judge" } };
    }
    calls.push({ call: { id: trialId(item.id, row.condition), messages }, attempt: row.unreadGrades });
    return row;
  });
  await save(db, scoringState, rows);
  for (const [attempt, alike] of groupBy(calls, (one) => one.attempt)) {
    askJudge(
      publish,
      evaluation,
      judging as Judging,
      alike.map(({ call }) => call),
      attempt,
    );
  }
}

/** A later revision makes new calls for the check, so that a judge that has been fixed can pass it. */
export function beginJudgeCheck(publish: Publish, evaluation: EvaluationRevision, judging: Judging): void {
  askJudge(publish, evaluation, judging, controlCalls(judging.rubric), evaluation.revision - 1);
  publishWaiting(publish, SERVICE, evaluation, "the check of the judge");
}

function askJudge(publish: Publish, owner: EvaluationRevision, judging: Judging, calls: Call[], attempt: number): void {
  const { target, maxTokens } = judging;
  const shared = {
    evaluation: auxiliaryOf(owner, "judge"),
    target,
    generation: auxiliaryGeneration(maxTokens, attempt),
  };
  for (const page of paginate(calls, EVENT_PAGE_BYTES, eventBytes)) {
    publish("calls.requested", {
      ...shared,
      recipient: "scorer",
      number: judging.batches++,
      clips: [],
      texts: [],
      calls: page,
    });
  }
}

/** Takes the judge's replies: first to its check, and then about the trials. */
export function takeGrades(store: ScorerStore, { evaluation: role, answers }: CallsAnswered): Promise<void> {
  const evaluation = { ...role, id: parseAuxiliaryId(role.id).owner };
  return updateScoringState(store, evaluation, async (scoringState, current, db, publish) => {
    const { judging } = scoringState;
    if (!current || !judging) return;
    if (judging.passed === undefined) {
      for (const { id, ...answer } of answers) if (isControl(id)) judging.controls[id] ??= answer;
      return concludeCheck(publish, evaluation, scoringState, judging);
    }
    const byTrial = new Map(answers.map(({ id, ...answer }) => [id, answer]));
    const keys = answers.map(({ id }) => parseTrialId(id).itemKey);
    const waiting = await ungraded(db, evaluation.id).where("itemKey", "=", anyOf(keys)).execute();
    const rows = waiting.flatMap(({ item, ...row }): TrialRow[] => {
      const answer = byTrial.get(trialId(item.id, row.condition));
      if (!answer) return [];
      const { reply } = answer;
      const grade = readGrade(answer, row.answer.reply?.text ?? "");
      if ("score" in grade) return [{ ...row, outcome: "scored", ...grade, judgement: { reply } }];
      const unreadGrades = row.unreadGrades + (reply ? 1 : 0);
      return [{ ...row, outcome: "failed", judgement: { reply, ...grade }, unreadGrades }];
    });
    await save(db, scoringState, rows);
  });
}

function concludeCheck(
  publish: Publish,
  evaluation: EvaluationRevision,
  scoringState: ScoringState,
  judging: Judging,
): void {
  const result = checkJudge(judging.controls);
  if (!result) return;
  Object.assign(judging, { passed: !result.fault, warning: result.warning, controls: {} });
  if (result.fault) publish("evaluation.failed", { evaluation, cause: result.fault });
  else publish("judge.passed", { evaluation });
  publishWaiting(publish, SERVICE, evaluation, scoringState.built ? "the judge's grades" : undefined);
}

function ungraded(
  db: Kysely<ScorerTables>,
  evaluation: string,
): SelectQueryBuilder<ScorerTables, "trials" | "items", Ungraded> {
  return db
    .selectFrom("trials")
    .innerJoin("items", (join) => join.onRef("items.evaluation", "=", "trials.evaluation").onRef("key", "=", "itemKey"))
    .selectAll("trials")
    .select("item")
    .where("trials.evaluation", "=", evaluation)
    .where("outcome", "is", null);
}

/** The rows already exist. An upsert is used because it gives each row its own values in one statement. */
async function save(db: ScorerTransaction, scoringState: ScoringState, rows: TrialRow[]): Promise<void> {
  for (const some of paginate(rows, ROWS_PER_INSERT)) {
    await db
      .insertInto("trials")
      .values(some.map((row) => ({ ...row, answer: json({}), judgement: row.judgement && json(row.judgement) })))
      .onConflict((conflict) =>
        conflict.columns(["evaluation", "itemKey", "condition"]).doUpdateSet(({ ref }) => ({
          outcome: ref("excluded.outcome"),
          score: ref("excluded.score"),
          choice: ref("excluded.choice"),
          queued: ref("excluded.queued"),
          judgement: sql`excluded.judgement`,
          unreadGrades: ref("excluded.unreadGrades"),
        })),
      )
      .execute();
  }
  const decided = rows.filter((row): row is TrialRow & { outcome: Outcome } => row.outcome !== null);
  scoringState.outcomes = countOutcomes(decided, scoringState.outcomes);
}
