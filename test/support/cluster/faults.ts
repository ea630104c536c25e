// The faults of the fault test, and the means to time them.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { pause } from "../../../core/base/retry.ts";
import { scratch } from "../scratch.ts";
import { eventually, query, readMetric } from "./cluster.ts";

const REPLY_MS = 20;

/** Lets a model answer only so many different calls, so that an evaluation cannot outrun its faults. */
export class Pace {
  #allowed = 0;
  #admitted = new Set();
  #waiters = [];

  allow(count) {
    this.#allowed += count;
    this.#wake();
  }

  async admit({ fingerprint }) {
    await this.#until(
      () => (this.#admitted.has(fingerprint) || this.#admitted.size < this.#allowed) && this.#admitted.add(fingerprint),
    );
    this.#wake();
    await pause(REPLY_MS);
  }

  /** Resolves when every call that was allowed has come. */
  spent() {
    return this.#until(() => this.#admitted.size === this.#allowed);
  }

  async #until(condition) {
    while (!condition()) await new Promise((resolve) => this.#waiters.push(resolve));
  }

  #wake() {
    for (const wake of this.#waiters.splice(0)) wake();
  }
}

/** A PATH whose ffmpeg waits before it reads one chosen video, which keeps the context-builder at work. */
export function gatedFfmpeg() {
  const folder = scratch();
  const gate = join(folder, "held");
  const real = execFileSync("sh", ["-c", "command -v ffmpeg"], { encoding: "utf8" }).trim();
  const script = `#!/bin/sh\nwhile echo "$*" | grep -qsFf '${gate}'; do sleep 0.2; done\nexec '${real}' "$@"\n`;
  writeFileSync(join(folder, "ffmpeg"), script, { mode: 0o755 });
  return {
    path: `${folder}:${process.env.PATH}`,
    hold: (video) => writeFileSync(gate, video),
    release: () => rmSync(gate, { force: true }),
  };
}

/** Records each event on its way into the outbox, and keeps back those of chosen topics. */
export async function tapEvents(databaseUrl) {
  const run = (text, values) => query(databaseUrl, text, values);
  await run(`
    create table held_topics (pattern text);
    create table tapped (id serial, topic text, evaluation text, payload bytea, held boolean);
    create function tap() returns trigger language plpgsql as $$
      declare held boolean := exists (select from public.held_topics where new.topic like pattern);
      begin
        insert into public.tapped values (default, new.topic, new.evaluation, new.payload, held);
        return case when held then null else new end;
      end $$;
    create trigger tap before insert on platform.outbox for each row execute function tap()`);
  const send = (which, random) =>
    `insert into platform.outbox (topic, evaluation, payload)
     select topic, evaluation, payload from tapped where ${which} order by md5(id || '${random.next()}')`;
  return {
    hold: (pattern) => run("insert into held_topics values ($1)", [pattern]),
    heldTopics: async () => (await run("select distinct topic from tapped where held")).map(({ topic }) => topic),
    /** The lock waits for the transactions that are still holding events back. */
    releaseShuffled: (random) =>
      run(`lock platform.outbox; delete from held_topics; ${send("held", random)}; delete from tapped where held`),
    repeatShuffled: async (id, random) =>
      (await run(`${send("evaluation = $1 and not held", random)} returning id`, [id])).length,
  };
}

/**
 * By name: `strike` does the damage while replies flow, and `fix` undoes it once the model may answer some more.
 * Each checks that it has hit its mark.
 */
export function faultsOf({ cluster, events, ffmpeg, pace, random, id }) {
  const replicasOf = (service) => cluster.replicas.filter((replica) => replica.service === service);
  const jobsOf = ({ url }) => readMetric(url, "framegauge_jobs_running");
  const atWork = (service) =>
    eventually(async () => {
      const counts = await Promise.all(replicasOf(service).map(jobsOf));
      return replicasOf(service)[counts.indexOf(1)].child;
    });
  const restart = (child, signal = "SIGKILL") => {
    expect(child.running).toBe(true);
    return { strike: () => child.stop(signal), fix: () => child.start() };
  };

  return {
    async "kill context-builder"() {
      const { strike, fix } = restart(await atWork("context-builder"));
      return { strike: () => strike().then(ffmpeg.release), fix };
    },
    "kill api": () => restart(replicasOf("api")[0].child),
    "kill inference-gateway": async () => restart(await atWork("inference-gateway")),
    // The gateway goes too, as in a power cut, or it would go on from the frames in its memory.
    async "lose unsynced writes, and damage blobs"() {
      const { strike, fix } = restart(await atWork("inference-gateway"));
      const damage = () => {
        const entries = readdirSync(cluster.environment.FRAMEGAUGE_BLOBS, { recursive: true, withFileTypes: true });
        const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
        expect(files.length).toBeGreaterThan(0);
        for (const file of files) writeFileSync(file, random.below(2) ? "" : "damaged");
      };
      return { strike: () => strike().then(damage), fix };
    },
    "kill scorer": () => restart(replicasOf("scorer")[0].child),
    "kill reporting": () => restart(replicasOf("reporting")[0].child),
    "kill Kafka": () => restart(cluster.kafka.child),
    // Ends every backend at once, without a checkpoint, so that the next start recovers as from a crash.
    "crash Postgres": () => restart(cluster.postgres.child, "SIGQUIT"),
    "duplicate events": () => ({
      strike: async () => expect(await events.repeatShuffled(id, random)).toBeGreaterThan(0),
      fix: () => undefined,
    }),
    "reorder events": () => ({
      strike: () => events.hold("%"),
      async fix() {
        await eventually(async () => expect(await events.heldTopics()).toContain("calls.answered"));
        await events.releaseShuffled(random);
      },
    }),
    async "freeze inference-gateway"() {
      const child = await atWork("inference-gateway");
      const frozen = cluster.replicas.find((replica) => replica.child === child);
      const other = replicasOf("inference-gateway").find((replica) => replica !== frozen);
      return {
        strike: () => child.signal("SIGSTOP"),
        async fix() {
          await eventually(async () => expect(await jobsOf(other)).toBe(1));
          await pace.spent();
          child.signal("SIGCONT");
          await eventually(async () => expect(await jobsOf(frozen)).toBe(0));
        },
      };
    },
  };
}
