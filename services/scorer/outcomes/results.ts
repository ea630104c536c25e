import type { Kysely, RawBuilder } from "kysely";
import { sql } from "kysely";
import type { TrialResult } from "../../../core/evaluation/results.ts";
import type { Answer, Outcome, PlannedItem, Prefill, Reply } from "../../../protos/types.ts";
import type { ScorerTables } from "../tables.ts";
import { optionProbabilitiesOf } from "./trials.ts";

/** A quote inside a reply's text is escaped, so only the field itself matches. */
function countIn(field: keyof Reply): RawBuilder<number | null> {
  return sql`substring(answer::text from ${`"${field}":(\\d+)`})::integer`;
}

export async function readResults(
  db: Kysely<ScorerTables>,
  evaluation: string,
): Promise<{ items: string[]; results: TrialResult[] }> {
  const planned = await db.selectFrom("items").select(["key", "item"]).where("evaluation", "=", evaluation).execute();
  const items = new Map(planned.map(({ key, item }) => [key, item]));
  const rows = await db
    .selectFrom("trials")
    .select(["itemKey", "condition", "outcome", "score", "choice"])
    // Replies can be long, and the statistics need only their probabilities and counts. JSON operators fail on a reply's \u0000.
    .select(
      sql<Omit<
        Answer,
        "id"
      > | null>`case when outcome = 'failed' or answer::text like '%"byLetter"%' then coalesce(judgement, answer) end`.as(
        "answer",
      ),
    )
    .select([countIn("promptTokens").as("promptTokens"), countIn("completionTokens").as("replyTokens")])
    .where("evaluation", "=", evaluation)
    .where("outcome", "is not", null)
    .execute();
  const results = rows.map(({ itemKey, condition, outcome, score, choice, answer, ...tokens }): TrialResult => {
    const { number: _number, id, frames, ...facts } = items.get(itemKey) as PlannedItem;
    const reading = { outcome: outcome as Outcome, score: score ?? undefined, choice: choice ?? undefined };
    const counts = { promptTokens: tokens.promptTokens ?? undefined, replyTokens: tokens.replyTokens ?? undefined };
    const answered = answer && {
      failure: answer.failure,
      optionProbabilities: optionProbabilitiesOf(answer, facts.options),
    };
    return { item: id, condition, ...facts, frames: frames[condition], ...reading, ...counts, ...answered };
  });
  return { items: planned.map(({ item }) => item.id), results };
}

export async function readPrefill(
  db: Kysely<ScorerTables>,
  evaluation: string,
  trialsPlanned = 0,
): Promise<Prefill | undefined> {
  const total = (field: keyof Reply): RawBuilder<number> => sql`coalesce(sum(${countIn(field)}), 0)`;
  const found = await db
    .selectFrom("trials")
    .select(({ fn }) => [
      total("promptTokens").as("promptTokens"),
      total("cachedTokens").as("cachedTokens"),
      fn.countAll<number>().as("trialsRun"),
    ])
    .where("evaluation", "=", evaluation)
    .executeTakeFirstOrThrow();
  const isSaving = found.promptTokens > 0 && (found.cachedTokens > 0 || found.trialsRun < trialsPlanned);
  return isSaving ? { ...found, trialsPlanned } : undefined;
}
