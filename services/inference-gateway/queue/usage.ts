import { type Kysely, sql } from "kysely";
import { withAuxiliaries } from "../../../core/evaluation/model-roles.ts";
import { sum } from "../../../core/statistics/summary.ts";
import type { Price, Reply, Usage } from "../../../protos/types.ts";
import type { GatewayTables, UsageRow } from "../tables.ts";

const MILLION = 1_000_000;

/** What one reply adds to its evaluation's usage. */
export function usageOf(team: string, evaluation: string, reply: Reply, seconds: number, price?: Price): UsageRow {
  const { promptTokens = 0, completionTokens = 0, cachedTokens = 0 } = reply;
  const input =
    price && (promptTokens - cachedTokens) * price.input + cachedTokens * (price.cachedInput ?? price.input);
  return {
    team,
    evaluation,
    calls: 1,
    callsWithoutCounts: reply.promptTokens === undefined ? 1 : 0,
    promptTokens,
    cachedTokens,
    completionTokens,
    seconds,
    longestSeconds: seconds,
    cost: price ? ((input ?? 0) + completionTokens * price.output) / MILLION : null,
  };
}

export function addUsage(a: UsageRow, b: UsageRow): UsageRow {
  const sums = SUMMED.map((column) => [column, a[column] + b[column]]);
  const cost = a.cost === null ? b.cost : a.cost + (b.cost ?? 0);
  return { ...a, ...Object.fromEntries(sums), cost, longestSeconds: Math.max(a.longestSeconds, b.longestSeconds) };
}

const SUMMED = ["calls", "callsWithoutCounts", "promptTokens", "cachedTokens", "completionTokens", "seconds"] as const;

/** `addUsage` in SQL, for an insert that conflicts with the evaluation's row. */
export const ADDED_USAGE = {
  ...Object.fromEntries(
    SUMMED.map((column) => [column, sql`${sql.ref(`usage.${column}`)} + ${sql.ref(`excluded.${column}`)}`]),
  ),
  cost: sql<number | null>`coalesce(usage.cost + excluded.cost, usage.cost, excluded.cost)`,
  longestSeconds: sql<number>`greatest(usage.longest_seconds, excluded.longest_seconds)`,
};

/** Includes the calls to the evaluation's judge and captioner. */
export async function getUsage(db: Kysely<GatewayTables>, team: string, evaluation: string): Promise<Usage> {
  const own = db.selectFrom("usage").selectAll().where("team", "=", team);
  const rows = await own.where("evaluation", "in", withAuxiliaries(evaluation)).execute();
  if (rows.length === 0)
    return { calls: 0, callsWithoutCounts: 0, promptTokens: 0, cachedTokens: 0, completionTokens: 0 };
  const row = rows.reduce(addUsage);
  const { calls, callsWithoutCounts, promptTokens, cachedTokens, completionTokens } = row;
  const latency = { meanLatencySeconds: row.seconds / calls, longestLatencySeconds: row.longestSeconds };
  return {
    calls,
    callsWithoutCounts,
    promptTokens,
    cachedTokens,
    completionTokens,
    ...latency,
    cost: row.cost ?? undefined,
  };
}

/** The cost of the others under this spending cap: the owning evaluation, its model roles, and the rest of its sweep. */
export async function costOfOthers(
  db: Kysely<GatewayTables>,
  { id, capSharedAs }: { id: string; capSharedAs: string | null },
): Promise<number> {
  const sharing = db.selectFrom("evaluations").select("id").where("capSharedAs", "=", capSharedAs);
  const rows = await db
    .selectFrom("usage")
    .select("cost")
    .where("evaluation", "in", capSharedAs === null ? withAuxiliaries(id) : sharing)
    .where("evaluation", "!=", id)
    .execute();
  return sum(rows.map(({ cost }) => cost ?? 0));
}
