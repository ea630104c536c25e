import { sql } from "kysely";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { Database } from "./database.ts";

/** SQL statements by migration name. They run in the order of the names, and a released one is never edited. */
export type Migrations = Record<string, string[]>;

/** Any fixed number: it only has to be the same in every replica. */
const MIGRATION_LOCK = 74_007_401;

/**
 * Brings one schema up to date. Replicas that start together take turns. Kysely's migrator, whose table this keeps,
 * locks a session, which a transaction pooler such as PgBouncer hands from client to client.
 */
export async function migrate(database: Database, schema: string, migrations: Migrations): Promise<void> {
  const plain = database.withoutPlugins();
  const table = sql.id(schema, "kysely_migration");
  async function dueIn(db: Database): Promise<string[]> {
    const { rows: found } = await sql`select where to_regclass(${`"${schema}".kysely_migration`}) is not null`.execute(
      db,
    );
    const done = found.length === 0 ? [] : (await sql<{ name: string }>`select name from ${table}`.execute(db)).rows;
    if (done.some(({ name }) => !(name in migrations))) throw newerDatabase(schema);
    return Object.keys(migrations)
      .filter((due) => !done.some(({ name }) => name === due))
      .sort();
  }

  if ((await dueIn(plain)).length === 0) return;
  await plain.transaction().execute(async (db) => {
    await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(db);
    // "if not exists" would still need the right to create one.
    const { rows: schemas } = await sql`select from pg_namespace where nspname = ${schema}`.execute(db);
    if (schemas.length === 0) await sql`create schema ${sql.id(schema)}`.execute(db);
    await sql`set local search_path to ${sql.id(schema)}`.execute(db);
    await sql`create table if not exists ${table} (name varchar(255) primary key, timestamp varchar(255) not null)`.execute(
      db,
    );
    for (const name of await dueIn(db)) {
      for (const statement of migrations[name] ?? []) await sql.raw(statement).execute(db);
      await sql`insert into ${table} values (${name}, ${new Date().toISOString()})`.execute(db);
    }
  });
}

function newerDatabase(schema: string): FramegaugeError {
  const message = `A newer framegauge has migrated the "${schema}" schema of this database. Upgrade to open it.`;
  return new FramegaugeError("precondition", "DATABASE_TOO_NEW", message);
}
