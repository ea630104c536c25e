// What the services rely on in a database, on PGlite and on Postgres.
import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { range } from "../../core/base/collections.ts";
import { Lifecycle } from "../../platform/base/lifecycle.ts";
import { isOutage } from "../../platform/base/outages.ts";
import { openStore } from "../../platform/bus/store.ts";
import { readConfig } from "../../platform/config/config.ts";
import { anyOf, fromNow, json } from "../../platform/database/database.ts";
import { LeaseLostError, Leases } from "../../platform/database/leases.ts";
import { migrate } from "../../platform/database/migrate.ts";
import { createLog } from "../../platform/observability/log.ts";
import { openBackends } from "../../server/backends.ts";
import { eventually, MODES, newDeployment } from "../support/cluster/cluster.ts";

const log = createLog("silent");
const HOUR_MS = 3_600_000;
const NOTES = {
  "001-notes": [
    `create table notes (
      name text primary key, big bigint, ratio float8, flag boolean, at_time timestamptz, bytes bytea, words text[], body json
    )`,
  ],
};

describe.each(MODES)("the %s database", (mode) => {
  const lifecycle = new Lifecycle();
  const onPublished = vi.fn();
  let replicas;
  let database;
  let store;

  beforeAll(async () => {
    const { dataDir, environment } = await newDeployment(mode);
    const open = async () => (await openBackends(readConfig(environment), dataDir, log, lifecycle)).database;
    // Replicas of a cluster open an empty database together. A data folder admits one process.
    replicas = mode === "cluster" ? await Promise.all(range(6).map(open)) : Array(6).fill(await open());
    [database] = replicas;
    await migrate(database, "notebook", NOTES);
    store = openStore(database, "notebook", onPublished);
  });
  afterAll(() => lifecycle.stop());

  const note = (name) => store.db.selectFrom("notes").selectAll().where("name", "=", name).executeTakeFirst();
  const eventsOf = (id) =>
    database.withSchema("platform").selectFrom("outbox").select("topic").where("evaluation", "=", id).execute();
  const writeAndPublish =
    (name, service = "") =>
    async (db, publish) => {
      await db.insertInto("notes").values({ name }).execute();
      publish("evaluation.waiting", { evaluation: { team: "t", id: name, revision: 1 }, service, unixMilliseconds: 1 });
    };
  function newLeases(on = database, durationMs = HOUR_MS) {
    const leases = new Leases(on, durationMs, log);
    lifecycle.onStop(() => leases.close());
    return leases;
  }
  const expire = (name) =>
    database
      .withSchema("platform")
      .updateTable("leases")
      .set({ expireTime: fromNow(-1000) })
      .where("name", "=", name)
      .execute();

  test("commits a write together with its event, and then wakes the relay", async () => {
    await store.transaction(writeAndPublish("both"));
    expect(await note("both")).toBeDefined();
    expect(await eventsOf("both")).toEqual([{ topic: "evaluation.waiting" }]);
    expect(onPublished).toHaveBeenCalledOnce();
  });

  test("keeps neither when the work fails, or when its event could never be sent", async () => {
    const failing = (db, publish) =>
      writeAndPublish("neither")(db, publish).then(() => Promise.reject(new Error("no")));
    await expect(store.transaction(failing)).rejects.toThrow("no");
    await expect(store.transaction(writeAndPublish("neither", "x".repeat(1_000_001)))).rejects.toThrow("too large");
    expect(await note("neither")).toBeUndefined();
    expect(await eventsOf("neither")).toEqual([]);
  });

  test("reads each type back as it was written", async () => {
    const body = { snake_key: ["nul \0", "\ud800", "日本語 🎞"], nested: { n: 0.1 + 0.2, none: null } };
    const row = {
      name: "it's \\ 日本語",
      big: Number.MAX_SAFE_INTEGER,
      ratio: 0.1 + 0.2,
      flag: false,
      atTime: new Date("2031-02-03T04:05:06.789Z"),
      words: ["a,b", '"', "{}", "NULL", ""],
    };
    await store.db
      .insertInto("notes")
      .values({ ...row, bytes: Buffer.from(range(256)), body: json(body) })
      .execute();
    const { bytes, ...read } = await note(row.name);
    expect(read).toEqual({ ...row, body });
    expect([...bytes]).toEqual(range(256));
  });

  test("counts rows, and matches an empty or a long list", async () => {
    await store.db.insertInto("notes").values({ name: "69999" }).execute();
    const count = (names) =>
      store.db
        .selectFrom("notes")
        .select(({ fn }) => fn.countAll().as("n"))
        .where("name", "=", anyOf(names))
        .execute();
    expect(await count([])).toEqual([{ n: 0 }]);
    expect(await count(range(70_000).map(String))).toEqual([{ n: 1 }]);
    const update = store.db.updateTable("notes").set({ flag: true }).where("name", "=", "69999");
    expect((await update.executeTakeFirst()).numUpdatedRows).toBe(1n);
  });

  test("loses no update among concurrent transactions", async () => {
    await store.db.insertInto("notes").values({ name: "counter", big: 0 }).execute();
    const increment = async (db) => {
      const { big } = await db
        .selectFrom("notes")
        .select("big")
        .where("name", "=", "counter")
        .forUpdate()
        .executeTakeFirst();
      await db
        .updateTable("notes")
        .set({ big: big + 1 })
        .where("name", "=", "counter")
        .execute();
    };
    await Promise.all(range(30).map(() => store.transaction(increment)));
    expect((await note("counter")).big).toBe(30);
  });

  test("gives a broken constraint its code, which is no outage", async () => {
    const error = await store.db
      .insertInto("notes")
      .values([{ name: "x" }, { name: "x" }])
      .execute()
      .catch((e) => e);
    expect(error.code).toBe("23505");
    expect(isOutage(error)).toBe(false);
  });

  test("runs each migration once when replicas start together", async () => {
    const migrations = {
      "001": ["create table runs (step int)", "insert into runs values (1)"],
      "002": ["insert into runs values (2)"],
    };
    await Promise.all(replicas.map((replica) => migrate(replica, "together", migrations)));
    expect((await sql`select step from together.runs order by step`.execute(database)).rows).toEqual([
      { step: 1 },
      { step: 2 },
    ]);
  });

  test("keeps nothing of a migration that fails", async () => {
    await expect(migrate(database, "fixed", { "001": ["create table a (n int)", "nonsense"] })).rejects.toThrow(
      "syntax",
    );
    await expect(migrate(replicas[1], "fixed", { "001": ["create table a (n int)"] })).resolves.toBeUndefined();
  });

  test("is refused when a newer release has migrated it", async () => {
    await migrate(database, "newer", { ...NOTES, "002": ["drop table notes"] });
    await expect(migrate(database, "newer", NOTES)).rejects.toMatchObject({ reason: "DATABASE_TOO_NEW" });
  });

  test("gives a lease to one of many claimants, whether it is new, expired or released", async () => {
    const claimants = replicas.map((replica) => newLeases(replica));
    const winners = async () =>
      (await Promise.all(claimants.map((leases) => leases.claim("contested")))).filter(Boolean);
    expect(await winners()).toHaveLength(1);
    expect(await winners()).toHaveLength(0);
    await expire("contested");
    const heirs = await winners();
    expect(heirs).toHaveLength(1);
    await heirs[0].release();
    expect(await winners()).toHaveLength(1);
  });

  test("renews the lease of a living holder", async () => {
    await newLeases(database, 300).claim("renewed");
    const expiry = () =>
      database
        .withSchema("platform")
        .selectFrom("leases")
        .select("expireTime")
        .where("name", "=", "renewed")
        .executeTakeFirst();
    const first = await expiry();
    await eventually(async () => expect(+(await expiry()).expireTime).toBeGreaterThan(+first.expireTime));
  });

  test("fences out a holder whose lease has passed on", async () => {
    const frozen = newLeases(database, 1);
    frozen.close();
    const stale = await frozen.claim("passed");
    await expire("passed");
    const heir = await newLeases().claim("passed");
    await expect(store.transaction(writeAndPublish("stale"), stale)).rejects.toThrow(LeaseLostError);
    await expect(stale.confirm()).rejects.toThrow(LeaseLostError);
    expect(await note("stale")).toBeUndefined();
    expect(await eventsOf("stale")).toEqual([]);
    await stale.release();
    await store.transaction(writeAndPublish("heir"), heir);
    expect(await note("heir")).toBeDefined();
  });

  test("lets no lease pass on in the middle of its holder's transaction", async () => {
    const lease = await newLeases().claim("busy");
    await expire("busy");
    let claim;
    let claimedMeanwhile;
    await store.transaction(async (db) => {
      claim = newLeases(replicas[1])
        .claim("busy")
        .then((won) => (claimedMeanwhile = won));
      await sql`select pg_sleep(0.3)`.execute(db);
      expect(claimedMeanwhile).toBeUndefined();
    }, lease);
    await claim;
  });
});
