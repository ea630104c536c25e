// Turns answers into outcomes, once each, whichever of an answer and its item comes first.
import type { Insertable } from "kysely";
import { readOutcome } from "../../core/answers/outcome.ts";
import { paginate } from "../../core/collections.ts";
import { scoreOpenEnded } from "../../core/open-ended/outcome.ts";
import { itemKey, parseTrialId } from "../../core/plan.ts";
import { countOutcomes } from "../../core/results.ts";
import { trialNumber } from "../../core/trial-set.ts";
import type { EventHandlers } from "../../platform/bus/delivery.ts";
import { anyOf, json } from "../../platform/database/database.ts";
import { ROWS_PER_INSERT } from "../../platform/database/store.ts";
import type {
  Answer,
  CallsAnswered,
  EvaluationPlanned,
  PlannedItem,
  TrialsFailed,
  Warning,
} from "../../protos/types.ts";
import { type Ledger, type ScorerTransaction, updateLedger } from "./ledger.ts";
import type { ScorerStore, ScorerTables } from "./tables.ts";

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
  }: TrialsFailed & Partial<CallsAnswered>): Promise<void> =>
    updateLedger(store, evaluation, async (ledger, current, db) => {
      if (!current) return;
      ledger.server ??= server;
      addWarnings(ledger, warnings);
      const keyed = answers.map(({ id, ...answer }) => ({ ...parseTrialId(id), answer }));
      await addAnswers(db, evaluation.id, ledger, keyed);
    });

  return {
    "calls.answered": async (event) => (event.recipient === "scorer" ? takeAnswers(event) : undefined),
    "trials.failed": takeAnswers,
    "evaluation.planned": (event) =>
      updateLedger(store, event.evaluation, (ledger, current, db) => current && addPlanPage(db, ledger, event)),
    "evaluation.requested": ({ evaluation, provenance, lineage, warnings }) =>
      updateLedger(store, evaluation, (ledger) => {
        ledger.request ??= { provenance, lineage, warnings };
      }),
    "evaluation.built": ({ evaluation, warnings, versions }) =>
      updateLedger(store, evaluation, (ledger, current) => {
        if (!current) return;
        ledger.built = true;
        ledger.versions = { ...versions, ...ledger.versions };
        addWarnings(ledger, warnings);
      }),
    "evaluation.stopped": ({ evaluation, cause }) =>
      updateLedger(store, evaluation, (ledger, current) => {
        if (current) ledger.stopped = cause;
      }),
  };
}

/** In a fixed order, so that the report does not depend on which event came first. */
function addWarnings(ledger: Ledger, warnings: Warning[]): void {
  const unheard = warnings.filter(({ message }) => !ledger.warnings.some((known) => known.message === message));
  ledger.warnings = [...ledger.warnings, ...unheard].sort((a, b) =>
    a.reason + a.message < b.reason + b.message ? -1 : 1,
  );
}

async function addPlanPage(db: ScorerTransaction, ledger: Ledger, page: EvaluationPlanned): Promise<void> {
  const evaluation = page.evaluation.id;
  ledger.plan = { conditions: page.conditions, trials: page.trials };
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
  await addAnswers(db, evaluation, ledger, early);
}

async function addAnswers(
  db: ScorerTransaction,
  evaluation: string,
  ledger: Ledger,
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
      ...read(one, items.get(one.itemKey), ledger),
      evaluation,
      answer: json(one.answer),
    }));
    const added = await db
      .insertInto("trials")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .returning("outcome")
      .execute();
    ledger.outcomes = countOutcomes(
      added.flatMap(({ outcome }) => (outcome ? [{ outcome }] : [])),
      ledger.outcomes,
    );
    ledger.calibration ||= some.some(({ answer }) => answer.reply?.calibration);
  }
}

type Reading = Pick<Insertable<ScorerTables["trials"]>, "sequence" | "outcome" | "score" | "choice">;

function read({ condition, answer }: KeyedAnswer, item: PlannedItem | undefined, { plan, request }: Ledger): Reading {
  if (!item || !plan) return {};
  const sequence = trialNumber(item.number, condition, plan.conditions);
  const metric = request?.provenance.settings?.metric;
  if (answer.reply && metric && metric !== "judge")
    return { sequence, ...scoreOpenEnded(answer.reply, item.truth, metric) };
  return { sequence, ...(answer.reply ? readOutcome(answer.reply, item) : { outcome: "failed" }) };
}
