// Turns answers into outcomes, once each, whichever of an answer and its item comes first.

import type { Insertable } from "kysely";
import { paginate } from "../../../core/base/collections.ts";
import { isOpenEnded } from "../../../core/evaluation/item.ts";
import { parseAuxiliaryId } from "../../../core/evaluation/model-roles.ts";
import { itemKey, parseTrialId } from "../../../core/evaluation/plan.ts";
import { countOutcomes } from "../../../core/evaluation/results.ts";
import { trialNumber } from "../../../core/evaluation/trial-set.ts";
import { readOutcome } from "../../../core/scoring/answers/outcome.ts";
import type { EventHandlers } from "../../../platform/bus/delivery.ts";
import { ROWS_PER_INSERT } from "../../../platform/bus/store.ts";
import { anyOf, json } from "../../../platform/database/database.ts";
import type {
  Answer,
  CallsAnswered,
  EvaluationPlanned,
  EvaluationRequested,
  PlannedItem,
  PreflightSummary,
  TrialsFailed,
  Warning,
} from "../../../protos/types.ts";
import type { ScorerStore, ScorerTables } from "../tables.ts";
import { beginJudgeCheck, takeGrades } from "./grading.ts";
import {
  beginRescoring,
  noteReader,
  type ScorerTransaction,
  type ScoringState,
  updateScoringState,
} from "./scoring-state.ts";

interface KeyedAnswer {
  itemKey: string;
  condition: string;
  answer: Omit<Answer, "id">;
}

export function intake(store: ScorerStore): EventHandlers {
  const takeAnswers = ({
    evaluation,
    answers,
    warnings = [],
    server,
    preflight,
  }: TrialsFailed & Partial<CallsAnswered>): Promise<void> =>
    updateScoringState(store, evaluation, async (scoringState, current, db) => {
      if (!current) return;
      scoringState.server ??= server;
      scoringState.preflight = mergeSummaries(scoringState.preflight, preflight);
      addWarnings(scoringState, warnings);
      const keyed = answers.map(({ id, ...answer }) => ({ ...parseTrialId(id), answer }));
      await addAnswers(db, evaluation.id, scoringState, keyed);
    });

  return {
    "calls.answered": async (event) => {
      if (event.recipient !== "scorer") return;
      await (parseAuxiliaryId(event.evaluation.id).role ? takeGrades(store, event) : takeAnswers(event));
    },
    "trials.failed": takeAnswers,
    "evaluation.planned": (event) =>
      updateScoringState(
        store,
        event.evaluation,
        (scoringState, current, db) => current && addPlanPage(db, scoringState, event),
      ),
    "evaluation.requested": (event) => takeRequest(store, event),
    "evaluation.built": ({ evaluation, warnings, versions }) =>
      updateScoringState(store, evaluation, (scoringState, current) => {
        if (!current) return;
        scoringState.built = true;
        scoringState.versions = { ...versions, ...scoringState.versions };
        addWarnings(scoringState, warnings);
      }),
    "evaluation.stopped": ({ evaluation, cause }) =>
      updateScoringState(store, evaluation, (scoringState, current) => {
        if (current) scoringState.stopped = cause;
      }),
  };
}

function takeRequest(store: ScorerStore, request: EvaluationRequested): Promise<void> {
  const { evaluation, provenance, lineage, warnings, settings, judge, rescoring } = request;
  const { id, revision } = evaluation;
  const change: Parameters<typeof updateScoringState>[2] = async (scoringState, current, db, publish) => {
    if (revision !== scoringState.revision || scoringState.request?.revision === revision) return;
    scoringState.request = { revision, provenance, lineage, warnings };
    if (rescoring) await beginRescoring(db, id, scoringState);
    if (!judge || !current) return;
    const [rubric, maxTokens] = [settings.rubric as string, settings.judgeMaxTokens as number];
    scoringState.judging = { target: judge, rubric, maxTokens, batches: 0, controls: {} };
    beginJudgeCheck(publish, evaluation, scoringState.judging);
  };
  return updateScoringState(store, evaluation, change, { rescoring });
}

/** A fault that any revision accepted has shaped some of the replies. */
function mergeSummaries(known?: PreflightSummary, heard?: PreflightSummary): PreflightSummary | undefined {
  if (!known || !heard) return known ?? heard;
  const acceptedFaults = [...new Set([...known.acceptedFaults, ...heard.acceptedFaults])].sort();
  return { frameTimes: known.frameTimes === heard.frameTimes ? known.frameTimes : "wrong", acceptedFaults };
}

/** In a fixed order, so that the report does not depend on which event came first. */
function addWarnings(scoringState: ScoringState, warnings: Warning[]): void {
  const unheard = warnings.filter(({ message }) => !scoringState.warnings.some((known) => known.message === message));
  scoringState.warnings = [...scoringState.warnings, ...unheard].sort((a, b) =>
    a.reason + a.message < b.reason + b.message ? -1 : 1,
  );
}

async function addPlanPage(db: ScorerTransaction, scoringState: ScoringState, page: EvaluationPlanned): Promise<void> {
  const evaluation = page.evaluation.id;
  const { conditions, trials, stage } = page;
  if ((stage?.number ?? 0) >= (scoringState.plan?.stage?.number ?? 0))
    scoringState.plan = { conditions, trials, stage };
  const rows = page.items.map((item) => ({ evaluation, key: itemKey(item.id), item: json(item) }));
  for (const some of paginate(rows, ROWS_PER_INSERT)) {
    await db
      .insertInto("items")
      .values(some)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  const early = await db
    .deleteFrom("trials")
    .where("evaluation", "=", evaluation)
    .where("sequence", "is", null)
    .where("itemKey", "=", anyOf(rows.map(({ key }) => key)))
    .returning(["itemKey", "condition", "answer"])
    .execute();
  await addAnswers(db, evaluation, scoringState, early);
}

async function addAnswers(
  db: ScorerTransaction,
  evaluation: string,
  scoringState: ScoringState,
  answers: KeyedAnswer[],
): Promise<void> {
  for (const some of paginate(answers, ROWS_PER_INSERT)) {
    const known = await db
      .selectFrom("items")
      .select(["key", "item"])
      .where("evaluation", "=", evaluation)
      .where("key", "=", anyOf([...new Set(some.map((one) => one.itemKey))]))
      .execute();
    const items = new Map(known.map(({ key, item }) => [key, item]));
    const rows = some.map((one) => ({
      ...one,
      ...read(one, items.get(one.itemKey), scoringState),
      evaluation,
      answer: json(one.answer),
    }));
    if (rows.some(({ score }) => score !== undefined)) noteReader(scoringState);
    const added = await db
      .insertInto("trials")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .returning(["itemKey", "condition", "outcome", "queued"])
      .execute();
    scoringState.outcomes = countOutcomes(
      added.flatMap(({ outcome }) => (outcome ? [{ outcome }] : [])),
      scoringState.outcomes,
    );
    const cut = new Set(some.filter(({ answer }) => answer.reply?.finish === "length").map(placeOf));
    scoringState.cutReplies =
      (scoringState.cutReplies ?? 0) + added.filter((row) => row.queued && cut.has(placeOf(row))).length;
    scoringState.calibration ||= some.some(({ answer }) => answer.reply?.calibration);
  }
}

function placeOf({ itemKey, condition }: Omit<KeyedAnswer, "answer">): string {
  return `${itemKey}.${condition}`;
}

type Reading = Pick<Insertable<ScorerTables["trials"]>, "sequence" | "outcome" | "score" | "choice" | "queued">;

function read({ condition, answer }: KeyedAnswer, item: PlannedItem | undefined, { plan }: ScoringState): Reading {
  if (!item || !plan) return {};
  const sequence = trialNumber(item.number, condition, plan.conditions);
  if (!answer.reply) return { sequence, outcome: "failed" };
  return { sequence, ...(isOpenEnded(item) || !item.truth ? { queued: true } : readOutcome(answer.reply, item)) };
}
