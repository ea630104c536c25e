import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openStore } from "../../../../platform/bus/store.ts";
import { connectDatabase, json } from "../../../../platform/database/database.ts";
import { migrate } from "../../../../platform/database/migrate.ts";
import { openPglite } from "../../../../platform/database/pglite.ts";
import { createLog } from "../../../../platform/observability/log.ts";
import { MIGRATIONS } from "../../../../services/context-builder/migrations/index.ts";
import { findReferences } from "../../../../services/context-builder/storage/references.ts";
import { recordRequest, recordStop } from "../../../../services/context-builder/trials/builds.ts";
import { scratch } from "../../../support/scratch.ts";

const database = connectDatabase(await openPglite(join(scratch(), "database"), createLog("silent")));
afterAll(() => database.destroy());

test("collection spares the frames that an unfinished evaluation has sent to its captioner", async () => {
  await migrate(database, "builder", MIGRATIONS);
  const store = openStore(database, "builder", () => undefined);
  const own = { team: "a", id: "ev-1", revision: 1 };
  const foreign = { team: "b", id: "ev-2", revision: 1 };
  for (const evaluation of [own, foreign]) await recordRequest(store, { evaluation });
  await store.db
    .insertInto("captions")
    .values([
      { evaluation: own.id, revision: 1, hash: "waiting" },
      { evaluation: own.id, revision: 1, hash: "answered", caption: json({ text: "A door." }) },
      { evaluation: foreign.id, revision: 1, hash: "foreign" },
    ])
    .execute();
  const spared = async () => [...(await findReferences(store, {}, "a")).frames];

  expect(await spared()).toEqual(["waiting"]);
  await recordStop(store, { evaluation: own });
  expect(await spared()).toEqual([]);
});
