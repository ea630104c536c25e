// What the services rely on in a bus, in process and on Kafka.
import { describe, expect, onTestFinished, test } from "vitest";
import { range } from "../../core/base/collections.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import { Lifecycle } from "../../platform/base/lifecycle.ts";
import { subscribe } from "../../platform/bus/delivery.ts";
import { LARGEST_EVENT_BYTES } from "../../platform/bus/envelope.ts";
import { OutboxRelay } from "../../platform/bus/outbox.ts";
import { listParked } from "../../platform/bus/parked.ts";
import { openStore } from "../../platform/bus/store.ts";
import { readConfig } from "../../platform/config/config.ts";
import { createLog } from "../../platform/observability/log.ts";
import { Instruments } from "../../platform/observability/metrics.ts";
import { openBackends } from "../../server/backends.ts";
import { runCli } from "../support/cli.ts";
import { eventually, MODES, newDeployment } from "../support/cluster/cluster.ts";

const TOPIC = "evaluation.waiting";
const log = createLog("silent");
const instruments = new Instruments();
const ids = (count) => range(count).map((number) => `ev-${number}`);
const distinct = (values) => [...new Set(values)].sort();

/** One process's end of the bus. `services` gives each service's handler, which is told an event's id and text. */
async function startReplica({ dataDir, environment }, services) {
  const lifecycle = new Lifecycle();
  onTestFinished(() => lifecycle.stop());
  const { database, transport } = await openBackends(readConfig(environment), dataDir, log, lifecycle);
  const stop = new AbortController();
  const shared = { database, log, instruments, stopping: stop.signal, onHandled: () => undefined };
  lifecycle.onStop(() => transport.close());
  await transport.start(
    Object.entries(services).map(([service, handle]) => {
      const handlers = { [TOPIC]: async ({ evaluation, waitingFor }) => handle(evaluation.id, waitingFor) };
      return subscribe({ ...shared, service, handlers });
    }),
  );
  const relay = new OutboxRelay({ database, transport, claimMs: 600_000, pollMs: 1000, log });
  relay.start();
  lifecycle.onStop(() => relay.stop());
  lifecycle.onStop(() => stop.abort());
  const publish = (names, waitingFor) =>
    openStore(database, "platform", relay.wake).transaction(async (_db, send) => {
      for (const id of names) {
        send(TOPIC, { evaluation: { team: "t", id, revision: 1 }, service: "s", waitingFor, unixMilliseconds: 1 });
      }
    });
  const settled = () =>
    eventually(async () => {
      expect(await database.withSchema("platform").selectFrom("outbox").select("id").execute()).toEqual([]);
      expect((await transport.lag()).filter(({ events }) => events > 0)).toEqual([]);
    });
  return { database, transport, publish, settled, stop: () => lifecycle.stop() };
}

describe.each(MODES)("the %s bus", (mode) => {
  test("gives each event to one replica of each service, when the replicas start together", async () => {
    const deployment = await newDeployment(mode);
    // A session that ran out on a busy machine would bring an event twice, as the bus may.
    deployment.environment.FRAMEGAUGE_KAFKA_SESSION_SECONDS = "12";
    const heard = { first: [], second: [] };
    const takers = new Set();
    const replicas = await Promise.all(
      range(mode === "cluster" ? 3 : 1).map((number) =>
        startReplica(deployment, {
          first: (id) => heard.first.push(id) && takers.add(number),
          second: (id) => heard.second.push(id),
        }),
      ),
    );
    await eventually(() => Promise.all(replicas.map(({ transport }) => transport.check())));
    // While a replica is still joining, events may come twice. So this is about the first round after that.
    const counts = () => [heard.first.length, heard.second.length, takers.size];
    const exact = [90, 90, mode === "cluster" ? 2 : 1];
    for (let round = 0; round < 5 && `${counts()}` !== `${exact}`; round++) {
      Object.assign(heard, { first: [], second: [] });
      takers.clear();
      await Promise.all(
        replicas.map(({ publish }, number) => publish(ids(90).filter((_, at) => at % replicas.length === number))),
      );
      await replicas[0].settled();
      expect(distinct(heard.first)).toEqual(ids(90).sort());
      expect(distinct(heard.second)).toEqual(ids(90).sort());
    }
    expect(counts()).toEqual(exact);
  });

  test("carries the largest events whole, many at once", async () => {
    const text = "é".repeat((LARGEST_EVENT_BYTES - 100) / 2);
    const whole = [];
    const { publish, settled } = await startReplica(await newDeployment(mode), {
      one: (id, got) => got === text && whole.push(id),
    });
    await publish(ids(5), text);
    await settled();
    expect(distinct(whole)).toEqual(ids(5));
  });

  test("waits out a handler's outage without parking, and brings the event again after a restart", async () => {
    const deployment = await newDeployment(mode);
    let attempts = 0;
    const first = await startReplica(deployment, {
      one() {
        attempts += 1;
        throw new FramegaugeError("unavailable", "AWAY", "Away.");
      },
    });
    await first.publish(ids(3));
    await eventually(() => expect(attempts).toBeGreaterThan(3));
    await first.stop();

    const heard = [];
    const second = await startReplica(deployment, { one: (id) => heard.push(id) });
    await second.settled();
    expect(distinct(heard)).toEqual(ids(3));
    expect(await listParked(second.database)).toEqual([]);
  });

  test("parks a poison event while the others proceed, for an operator to list, replay or drop", async () => {
    const deployment = await newDeployment(mode);
    const parked = (...args) =>
      runCli(["parked", ...args, "--data-dir", deployment.dataDir], { env: deployment.environment });
    const heard = [];
    const first = await startReplica(deployment, {
      picky(id) {
        if (id === "ev-1") throw new Error("A bug\0.");
        heard.push(id);
      },
    });
    const garbled = { topic: TOPIC, evaluation: "ev-2", payload: Buffer.from([10, 255]) };
    await first.database.withSchema("platform").insertInto("outbox").values(garbled).execute();
    await first.publish(ids(6));
    await first.settled();
    expect(distinct(heard)).toEqual(ids(6).filter((id) => id !== "ev-1"));
    await first.stop();

    const listed = JSON.parse((await parked("list", "--json")).stdout).parked;
    expect(distinct(listed.map(({ evaluation }) => evaluation))).toEqual(["ev-1", "ev-2"]);
    const poison = listed.find(({ evaluation }) => evaluation === "ev-1");
    expect(poison).toMatchObject({ service: "picky", topic: TOPIC, error: "A bug\0." });
    expect((await parked("replay", poison.id)).code).toBe(0);
    expect((await parked("drop", "--all")).code).toBe(0);

    const afterFixing = [];
    const second = await startReplica(deployment, { picky: (id) => afterFixing.push(id) });
    await second.settled();
    expect(afterFixing).toEqual(["ev-1"]);
    expect(await listParked(second.database)).toEqual([]);
  });
});
