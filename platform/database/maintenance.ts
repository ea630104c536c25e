// What Postgres's background processes would do, of which the embedded database has none.

/** As autovacuum chooses them, but with a floor that spares a short command the wait. */
const STALE_TABLES = `
  select oid::regclass::text as name from pg_class
  where relkind = 'r' and relnamespace <> 'pg_catalog'::regnamespace
    and greatest(pg_stat_get_dead_tuples(oid), pg_stat_get_mod_since_analyze(oid)) > 500 + 0.2 * reltuples`;

type Query = (text: string) => Promise<{ rows: unknown[] }>;

/** Makes the room of deleted rows reusable, and keeps the planner's statistics true. */
export async function vacuumStaleTables(query: Query): Promise<void> {
  await query("select pg_stat_force_next_flush()");
  for (const { name } of (await query(STALE_TABLES)).rows as { name: string }[])
    await query(`vacuum (analyze) ${name}`);
}
