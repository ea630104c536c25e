import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { connectDatabase } from "../../../platform/database/database.ts";
import { openPglite } from "../../../platform/database/pglite.ts";
import { createLog } from "../../../platform/observability/log.ts";
import { scratch } from "../../support/scratch.ts";

test("the embedded database reuses the room of deleted rows, and keeps its statistics", async () => {
  const db = connectDatabase(await openPglite(join(scratch(), "database"), createLog("silent")));
  onTestFinished(() => db.destroy());
  const one = async (query) => (await query.execute(db)).rows[0];
  await one(sql`create table churn (id int primary key, text text)`);
  const sizes = [];
  for (let round = 0; round < 3; round++) {
    await one(
      sql`insert into churn select n, repeat('x', 100) from generate_series(${round * 5000}::int, ${round * 5000 + 4999}::int) n`,
    );
    await one(sql`delete from churn where id % 100 > 0`);
    sizes.push((await one(sql`select pg_total_relation_size('churn') as bytes`)).bytes);
    for (let statement = 0; statement <= 3000; statement++) await one(sql`select`);
  }
  expect(sizes[2]).toBeLessThan(1.5 * sizes[0]);
  expect(await one(sql`select reltuples from pg_class where relname = 'churn'`)).toEqual({ reltuples: 150 });
});
