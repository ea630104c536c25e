import { type Kysely, type NotNull, type SelectQueryBuilder, sql } from "kysely";
import { notFound } from "../../../core/base/errors.ts";
import { optionLetter } from "../../../core/evaluation/item.ts";
import { itemKey, parseTrialId, trialId } from "../../../core/evaluation/plan.ts";
import { toTrialSet } from "../../../core/evaluation/trial-set.ts";
import { explainOutcome } from "../../../core/scoring/answers/explanation.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type {
  Answer,
  GetTrialRequest,
  ListTrialsRequest,
  ListTrialsResponse,
  Outcome,
  PlannedItem,
  StratumNames,
  Trial,
  TrialSet,
} from "../../../protos/types.ts";
import type { ScorerTables } from "../tables.ts";
import { countFailedCalls, FAILED_CALL } from "./scoring-state.ts";

type Db = Kysely<ScorerTables>;

interface TrialRow {
  sequence: number | null;
  condition: string;
  outcome: Outcome | null;
  score: number | null;
  choice: string | null;
  answer: Omit<Answer, "id">;
  judgement: Omit<Answer, "id"> | null;
  item: PlannedItem;
}

/**
 * Leaves out the trials that wait for their item. Some may wait for their score. It has no join, which the planner
 * would get wrong: it has no statistics of a new evaluation, and takes its rows to be a handful.
 */
function trialsOf(db: Db, team: string, evaluation: string): SelectQueryBuilder<ScorerTables, "trials", TrialRow> {
  return db
    .selectFrom("trials")
    .select(["sequence", "condition", "outcome", "score", "choice", "answer", "judgement"])
    .select((trial) =>
      trial
        .selectFrom("items")
        .select("item")
        .where("items.evaluation", "=", evaluation)
        .whereRef("key", "=", "itemKey")
        .as("item"),
    )
    .$narrowType<{ item: NotNull }>()
    .where("evaluation", "=", evaluation)
    .where("sequence", "is not", null)
    .where((row) => row.exists(owned(db, team, evaluation)));
}

export async function listTrials(db: Db, team: string, request: ListTrialsRequest): Promise<ListTrialsResponse> {
  const { id, outcome, condition, item } = request;
  const filters = { outcome, condition, itemKey: item === undefined ? undefined : itemKey(item) };
  const { rows, nextPageToken } = await db.transaction().execute(async (transaction) => {
    // Otherwise the planner would sort all remaining trials for each page, and an export would take quadratic time.
    if (item === undefined) await sql`set local enable_sort = off`.execute(transaction);
    const scored = trialsOf(transaction, team, id).where("outcome", "is not", null);
    return readPage(
      scored.where((row) => row.and(filters)),
      request,
      "asc",
    );
  });
  return { trials: rows.map(toTrial), nextPageToken };
}

export async function getTrial(db: Db, team: string, { id, trial }: GetTrialRequest): Promise<Trial> {
  const row = await trialsOf(db, team, id)
    .where("outcome", "is not", null)
    .where((candidate) => candidate.and(parseTrialId(trial)))
    .executeTakeFirst();
  if (!row) throw notFound("trial", trial);
  const found = toTrial(row);
  return { ...found, explanation: explainOutcome(found) };
}

export async function answeredTrials(db: Db, team: string, evaluation: string): Promise<TrialSet> {
  const rows = await trialsOf(db, team, evaluation)
    .clearSelect()
    .select("sequence")
    .where((row) => row.not(FAILED_CALL))
    .execute();
  const answered = toTrialSet(rows.map(({ sequence }) => sequence as number));
  return { ...answered, failedCalls: await countFailedCalls(db, evaluation) };
}

export async function getStrata(db: Db, team: string, evaluation: string): Promise<StratumNames> {
  const rows = await db
    .selectFrom("items")
    .select("item")
    .where("evaluation", "=", evaluation)
    .where((row) => row.exists(owned(db, team, evaluation)))
    .execute();
  return { names: [...new Set(rows.flatMap(({ item }) => Object.keys(item.strata)))] };
}

function owned(db: Db, team: string, id: string): SelectQueryBuilder<ScorerTables, "evaluations", { id: string }> {
  return db
    .selectFrom("evaluations")
    .select("id")
    .where((row) => row.and({ id, team }));
}

function toTrial({ item, condition, outcome, score, choice, answer, judgement }: TrialRow): Trial {
  const { id, clip, task, question, options, truth, strata, seconds, frames } = item;
  const reading = { outcome: outcome as Outcome, score: score ?? undefined, choice: choice ?? undefined };
  return {
    id: trialId(id, condition),
    item: id,
    condition,
    clip,
    task,
    question,
    options,
    truth,
    strata,
    seconds,
    frames: frames[condition],
    ...reading,
    ...answer,
    optionProbabilities: optionProbabilitiesOf(answer, options),
    failure: (judgement ?? answer).failure,
    judgeReply: judgement?.reply,
  };
}

export function optionProbabilitiesOf({ reply }: Omit<Answer, "id">, options: string[]): Record<string, number> {
  const letters = options.map((_, index) => optionLetter(index));
  const likely = Object.entries(reply?.optionProbabilities?.byLetter ?? {}).sort();
  return Object.fromEntries(likely.filter(([letter]) => letters.includes(letter)));
}
