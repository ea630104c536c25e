import { type Kysely, sql } from "kysely";
import { at } from "../../../core/base/collections.ts";
import { invalidPageToken, pageSizeOf } from "../../../platform/database/pages.ts";
import type { GetGridRequest, Grid, GridRow, PlannedItem } from "../../../protos/types.ts";
import { NO_OUTCOME } from "../../../views/model/item-grid.ts";
import type { ScorerTables } from "../tables.ts";

const QUESTION_CHARACTERS = 200;

/** A page is a range of the plan, so that every page costs the same to read. */
export async function getGrid(db: Kysely<ScorerTables>, team: string, request: GetGridRequest): Promise<Grid> {
  const { id, pageToken } = request;
  const first = pageToken ? itemNumberIn(pageToken) : 0;
  const end = first + pageSizeOf(request);
  const evaluation = await db
    .selectFrom("evaluations")
    .select("scoringState")
    .where((row) => row.and({ team, id }))
    .executeTakeFirst();
  if (!evaluation?.scoringState.plan) return { conditions: [], rows: [] };
  const { conditions, trials, stage } = evaluation.scoringState.plan;

  const rows = await db
    .selectFrom("trials")
    .select((row) => [
      // A subquery, since a join is planned badly until the database has analysed the new rows.
      row.selectFrom("items").select("item").where("evaluation", "=", id).whereRef("key", "=", "itemKey").as("item"),
      sql<Cell[]>`json_agg(json_build_array(sequence, left(outcome, 1), score))`.as("cells"),
    ])
    .where("evaluation", "=", id)
    .where("sequence", ">=", first * conditions.length)
    .where("sequence", "<", end * conditions.length)
    .groupBy("itemKey")
    .orderBy(sql`min(sequence)`)
    .execute();
  return {
    conditions,
    rows: rows.map(({ item, cells }) => toRow(item as PlannedItem, cells, conditions.length)),
    nextPageToken: end < (stage?.items ?? trials / conditions.length) ? `item:${end}` : undefined,
  };
}

type Cell = [sequence: number, letter: string | null, score: number | null];

function toRow({ id, task, question, options, frames }: PlannedItem, cells: Cell[], width: number): GridRow {
  const letters = Array<string>(width).fill(NO_OUTCOME);
  const scores = Array<number>(width).fill(0);
  for (const [sequence, letter, score] of cells) {
    letters[sequence % width] = letter ?? NO_OUTCOME;
    scores[sequence % width] = score ?? 0;
  }
  return {
    item: id,
    task,
    question: [...question].slice(0, QUESTION_CHARACTERS).join(""),
    outcomes: letters.join(""),
    scores: options.length === 0 ? scores : [],
    frames,
  };
}

function itemNumberIn(token: string): number {
  const match = /^item:(\d{1,7})$/.exec(token);
  if (!match) throw invalidPageToken();
  return Number(at(match, 1));
}
