import { expect, onTestFinished, test } from "vitest";
import { range } from "../../core/base/collections.ts";
import { Lifecycle } from "../../platform/base/lifecycle.ts";
import { openStore } from "../../platform/bus/store.ts";
import { readConfig } from "../../platform/config/config.ts";
import { migrate } from "../../platform/database/migrate.ts";
import { createLog } from "../../platform/observability/log.ts";
import { openBackends } from "../../server/backends.ts";
import { allLaunches, forgetLaunch, joinQueue, takeSlot } from "../../services/inference-gateway/launch/records.ts";
import { MIGRATIONS } from "../../services/inference-gateway/migrations/index.ts";
import { newDeployment } from "../support/cluster/cluster.ts";

test("gateways that ask at once fill each slot once, in the queue's order", async () => {
  const lifecycle = new Lifecycle();
  onTestFinished(() => lifecycle.stop());
  const { dataDir, environment } = await newDeployment("cluster");
  const { database } = await openBackends(readConfig(environment), dataDir, createLog("silent"), lifecycle);
  await migrate(database, "gateway", MIGRATIONS);
  const store = openStore(database, "gateway", () => undefined);
  const launch = { weights: { launcher: "gpus" } };
  let waiting = await Promise.all(range(9).map((n) => joinQueue(store.db, `c${n}`, "team", launch, new Date(n))));

  for (const first of [0, 3, 6]) {
    await Promise.all(
      waiting.toReversed().map((row) => store.transaction((db) => takeSlot(db, row, ["a", "b", "c"], "/w"))),
    );
    const holders = (await allLaunches(store.db)).filter(({ launched }) => launched);
    expect(holders.map(({ checkpoint }) => checkpoint)).toEqual(range(3).map((n) => `c${first + n}`));
    expect(holders.map(({ launched }) => launched.slot).sort()).toEqual(["a", "b", "c"]);
    for (const { checkpoint } of holders) await forgetLaunch(store.db, checkpoint);
    waiting = waiting.slice(3);
  }
});
