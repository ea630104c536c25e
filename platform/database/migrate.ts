import { type Migration, Migrator, sql } from "kysely";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { Database } from "./database.ts";

/** SQL statements by migration name. They run in the order of the names, and a released one is never edited. */
export type Migrations = Record<string, string[]>;

/** Any fixed number: it only has to be the same in every replica. */
const MIGRATION_LOCK = 74_007_401;

/** Brings one schema up to date. Replicas that start together take turns. */
export async function migrate(database: Database, schema: string, migrations: Migrations): Promise<void> {
  const steps = Object.entries(migrations).map(([name, statements]): [string, Migration] => [
    name,
    {
      async up(db) {
        await sql`set local search_path to ${sql.id(schema)}`.execute(db);
        for (const statement of statements) await sql.raw(statement).execute(db);
      },
    },
  ]);
  await database
    .withoutPlugins()
    .connection()
    .execute(async (db) => {
      // The migrator's own lock comes after it has created its tables, which is where replicas would collide.
      await sql`select pg_advisory_lock(${MIGRATION_LOCK})`.execute(db);
      const provider = { getMigrations: async () => Object.fromEntries(steps) };
      const { error } = await new Migrator({ db, provider, migrationTableSchema: schema }).migrateToLatest();
      await sql`select pg_advisory_unlock(${MIGRATION_LOCK})`.execute(db);
      if (error instanceof Error && error.message.includes("is missing")) throw newerDatabase(schema);
      if (error) throw error;
    });
}

function newerDatabase(schema: string): FramegaugeError {
  const message = `A newer framegauge has migrated the "${schema}" schema of this database. Upgrade to open it.`;
  return new FramegaugeError("precondition", "DATABASE_TOO_NEW", message);
}
