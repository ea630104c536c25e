import { setMaxListeners } from "node:events";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { resolveServing } from "../../../core/evaluation/serving/serving.ts";
import { withAnySignal } from "../../../platform/base/waiting.ts";
import { LeaseLostError } from "../../../platform/database/leases.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import type { CallTarget, Launch } from "../../../protos/types.ts";
import { currentTarget } from "../queue/queue.ts";
import { CheckpointWorker, type WorkerTools } from "../scheduler/checkpoint-worker.ts";
import type { Connect } from "../servers/endpoint-check.ts";
import { awaitSlot } from "./admission.ts";
import { type Catalogue, findOffer } from "./catalogue.ts";
import { Demand } from "./demand.ts";
import { LaunchedServer } from "./launched-server.ts";
import { allLaunches, findLaunch, forgetLaunch, type LaunchRow, markStopping } from "./records.ts";

export interface LaunchTools extends WorkerTools {
  catalogue: Catalogue;
  /** Aborts when the process begins to stop. */
  stopping: AbortSignal;
}

/**
 * The checkpoints that are queued or have a server. If a launcher was removed from the file, its checkpoints wait until
 * it is back.
 */
export async function launchesToTend({ store, catalogue }: LaunchTools): Promise<string[]> {
  const rows = await allLaunches(store.db);
  return rows.filter(({ launcher }) => catalogue.has(launcher)).map(({ checkpoint }) => checkpoint);
}

/** Works on a checkpoint's calls: at its endpoints, or on a server that is launched for them and then released. */
export async function serveCheckpoint(tools: LaunchTools, job: Job): Promise<void> {
  const { db } = tools.store;
  const [{ target, identity }, row] = await Promise.all([currentTarget(db, job.id), findLaunch(db, job.id)]);
  const launch = row?.launch ?? target.launch;
  if (launch) return new LaunchJob(tools, job, target, launch).run(row, identity !== null);

  const movedToWeights = new AbortController();
  const connect: Connect = (team, serving, withoutDefaultKey) => {
    if (serving.endpoints.length === 0) movedToWeights.abort();
    return tools.connect(team, serving, withoutDefaultKey);
  };
  await runWorker({ ...tools, connect }, job, movedToWeights.signal);
}

/** The signal ends the checkpoint worker at once, including its calls in flight. */
function runWorker(tools: WorkerTools, job: Job, until: AbortSignal): Promise<void> {
  return withAnySignal([job.draining, until], (draining) =>
    withAnySignal([job.aborted, until], (aborted) => {
      setMaxListeners(0, draining, aborted);
      return new CheckpointWorker(tools, { ...job, draining, aborted }).run();
    }),
  );
}

/** The lifecycle of one launch, under the checkpoint's lease. It may take over a launch from another gateway. */
class LaunchJob {
  readonly #tools: LaunchTools;
  readonly #job: Job;
  readonly #target: CallTarget;
  readonly #launch: Launch;
  readonly #demand: Demand;
  #server: LaunchedServer | undefined;

  constructor(tools: LaunchTools, job: Job, target: CallTarget, launch: Launch) {
    this.#tools = tools;
    this.#job = job;
    this.#target = target;
    this.#launch = launch;
    this.#demand = new Demand(tools, job, launch.weights);
  }

  async run(row: LaunchRow | undefined, wasServed: boolean): Promise<void> {
    const demand = this.#demand;
    try {
      const server = row?.launched ? await this.#adopt(row) : await this.#start(row, wasServed);
      const endpoint = await server?.whenHealthy(demand, resolveServing(this.#target.serving), this.#job.draining);
      if (server && endpoint) await this.#evaluate(server, endpoint);
    } catch (error) {
      if (!(error instanceof FramegaugeError) || error.code === "unavailable") throw error;
      await demand.persists();
      // An evaluation with no waiting calls may already have all its replies. If not, it gets another launch.
      const died = error.reason === "SERVER_DIED";
      await demand.fail(
        error,
        demand.evaluations.filter(({ hasCalls }) => hasCalls || !died),
      );
    } finally {
      await this.#release();
    }
  }

  /** A server that cannot be adopted is released, and the job's next run launches another. */
  async #adopt({ launcher, launched, stopTime }: LaunchRow): Promise<LaunchedServer | undefined> {
    const { catalogue, log } = this.#tools;
    const offer = catalogue.get(launcher);
    if (!offer || !launched) {
      log.error({ launcher, launch: launched?.name }, "its launcher is no longer defined: stop this launch by hand");
      return undefined;
    }
    this.#server = new LaunchedServer(offer, launched);
    if (stopTime || (await this.#server.status()).state === "ended") return undefined;
    log.info({ launcher, launch: launched.name }, "adopted a launched server");
    return this.#server;
  }

  async #start(place: LaunchRow | undefined, wasServed: boolean): Promise<LaunchedServer | undefined> {
    const { catalogue, log } = this.#tools;
    const [{ team }, launch, { id: checkpoint }] = [this.#target, this.#launch, this.#job];
    const order = await awaitSlot(catalogue, this.#demand, { checkpoint, team, launch, wasServed, place });
    if (!order) return undefined;
    const { launcher } = launch.weights;
    this.#server = new LaunchedServer(findOffer(catalogue, team, launcher), order);
    await this.#demand.announce(`the launcher "${launcher}" to start the server`);
    log.info({ launcher, launch: order.name, path: order.path }, "launching a server");
    await this.#server.start(this.#demand, this.#job.draining);
    return this.#server;
  }

  /** The server stays through the gaps between a checkpoint's evaluations, unless one is long. */
  async #evaluate(server: LaunchedServer, endpoint: string): Promise<void> {
    const connect: Connect = (_, serving) => [server.connect(endpoint, serving)];
    const tools = { ...this.#tools, connect, logEnding: () => server.logEnding() };
    const idleMs = server.offer.definition.idleSeconds * 1000;
    let busyAt = performance.now();
    for await (const _ of this.#demand.polls()) {
      if (this.#demand.hasCalls) {
        const over = new AbortController();
        const both = [
          withAnySignal([over.signal, this.#job.draining], (until) => server.watch(this.#demand, until)),
          runWorker(tools, this.#job, over.signal),
        ];
        // A process that is stopping lets its calls in flight finish.
        const endBoth = (): unknown => this.#job.draining.aborted || over.abort();
        const results = await Promise.allSettled(both.map((work) => work.finally(endBoth)));
        for (const result of results) if (result.status === "rejected") throw result.reason;
        busyAt = performance.now();
      } else if (performance.now() - busyAt > idleMs) {
        return;
      }
    }
  }

  async #release(): Promise<void> {
    const { store, stopping, log } = this.#tools;
    const { id, lease, draining, aborted } = this.#job;
    const server = this.#server;
    const isLocal = server?.offer.launcher.isLocal;
    // A place in the queue outlasts the process, and a server outlasts a handover to another replica.
    if (draining.aborted && (!server || (!stopping.aborted && !isLocal))) return;
    if (server) {
      try {
        await store.transaction((db) => markStopping(db, id), lease);
      } catch (error) {
        // The lease's new holder now manages the server. After any other fault, the GPU is released.
        const recorded = error instanceof LeaseLostError && !isLocal && (await findLaunch(store.db, id));
        if (recorded && recorded.launched?.name === server.order.name) throw error;
      }
      await server.stop(aborted);
      log.info({ launch: server.order.name }, "released a launched server");
    }
    await store.transaction((db) => forgetLaunch(db, id), lease);
  }
}
