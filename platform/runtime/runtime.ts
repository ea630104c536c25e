import { setMaxListeners } from "node:events";
import { sql } from "kysely";
import { messageOf } from "../../core/base/errors.ts";
import { MAX_BODY_BYTES } from "../../core/base/limits.ts";
import type { Lifecycle } from "../base/lifecycle.ts";
import type { Timing } from "../base/timing.ts";
import { recently } from "../base/waiting.ts";
import type { Blobs } from "../blobs/blobs.ts";
import { findDeletion } from "../bus/deleted.ts";
import { subscribe } from "../bus/delivery.ts";
import { OutboxRelay } from "../bus/outbox.ts";
import { openStore, type Store } from "../bus/store.ts";
import type { Subscription, Transport } from "../bus/transport.ts";
import { type ServiceName, schemaOf } from "../config/service-names.ts";
import type { Database } from "../database/database.ts";
import { Leases } from "../database/leases.ts";
import { migrate } from "../database/migrate.ts";
import { createHttpServer } from "../http/server.ts";
import { Dispatcher, type Worker } from "../jobs/dispatcher.ts";
import type { Log } from "../observability/log.ts";
import { Instruments } from "../observability/metrics.ts";
import { checkDependencies } from "../observability/readiness.ts";
import { admitServices } from "../rpc/internal.ts";
import { PeerClients } from "../rpc/peers.ts";
import { RpcServer } from "../rpc/server.ts";
import { exportBacklog } from "./backlog.ts";
import { watchBlockers } from "./blockers.ts";
import { type Addresses, type Network, openInternal, openPublic } from "./listeners.ts";
import type { Listeners, Platform, Service } from "./service.ts";

/** The parts in which the embedded and the cluster mode differ. */
export interface Backends {
  database: Database;
  transport: Transport;
  blobs: Blobs;
}

export interface RuntimeOptions {
  services: Partial<Record<ServiceName, (platform: Platform) => Service>>;
  backends: Backends;
  network: Network;
  timing: Timing;
  leaseMs: number;
  /** How long work in flight may take to finish when the process stops. */
  drainMs: number;
  worksOn(evaluation: string): boolean;
  log: Log;
}

export interface Runtime extends Addresses {
  internalAddress: string;
  /** Makes workers poll now, after `worksOn` has changed. */
  wake(): void;
}

const HEALTH_EVERY_MS = 5000;

/** Runs some services in this process. The lifecycle stops them, in the reverse of the order that they start in. */
export async function startRuntime(options: RuntimeOptions, lifecycle: Lifecycle): Promise<Runtime> {
  const { backends, network, timing, leaseMs, log, worksOn } = options;
  const { database, transport, blobs } = backends;
  const stop = new AbortController();
  const stopping = stop.signal;
  setMaxListeners(0, stopping);
  const instruments = new Instruments();
  const relay = new OutboxRelay({ database, transport, claimMs: leaseMs, pollMs: timing.pollMs, log });
  const leases = new Leases(database, leaseMs, log);
  lifecycle.onStop(() => leases.close());
  const peers = new PeerClients();
  const blockers = watchBlockers(database, () => transport.check(), peers.unready);

  const dependencies: Record<string, () => Promise<unknown>> = {
    database: () => sql`select 1`.execute(database),
  };

  // Anyone may ask, so those who ask at once share one answer.
  const probe = recently(0, () => checkDependencies(dependencies));
  async function checkReady(): Promise<void> {
    await probe();
    if (stopping.aborted) throw new Error("The process is stopping.");
  }

  const listeners: Listeners = {
    internal: new RpcServer(log, instruments),
    admitServices: admitServices(network.internalToken),
    publicGrpc: new RpcServer(log, instruments, MAX_BODY_BYTES),
    http: createHttpServer({ ...network, instruments, checkReady, log }),
  };

  const workers: Worker[] = [];
  const dispatchers: Dispatcher[] = [];
  const subscriptions: Subscription[] = [];
  let canDoWithoutBus = false;
  const hosted = Object.keys(options.services) as ServiceName[];
  for (const [name, create] of Object.entries(options.services)) {
    const own = { log: log.child({ service: name }), stopping };
    const store = <Tables>(): Store<Tables> => openStore(database, schemaOf(name), relay.wake);
    const service = create({
      ...own,
      store,
      blobs,
      timing,
      peers: peers.methods,
      metrics: instruments.registry,
      blockers,
      worksOn,
      isDeleted: async (id) => (await findDeletion(database, id)) !== undefined,
    });
    lifecycle.onStop(() => service.close?.());
    if (service.migrations) await migrate(database, schemaOf(name), service.migrations);
    await service.start?.();
    if (service.needsBlobs) dependencies.blobs = () => blobs.check();
    canDoWithoutBus ||= service.worksWithoutBus === true;
    service.offer(listeners);
    const leasing = (service.workers ?? []).map(
      (worker) => new Dispatcher(worker, leases, own.log, instruments, timing),
    );
    workers.push(...(service.workers ?? []));
    dispatchers.push(...leasing);
    const onHandled = (): void => wake(leasing);
    const { events: handlers } = service;
    if (handlers) subscriptions.push(subscribe({ ...own, service: name, handlers, database, instruments, onHandled }));
  }
  if (!canDoWithoutBus) dependencies.bus = () => transport.check();
  exportBacklog(instruments.registry, database, transport, workers);

  const internalAddress = await openInternal(listeners, peers, hosted, network, lifecycle);
  lifecycle.onStop(() => transport.close());
  await transport.start(subscriptions);
  relay.start();
  lifecycle.onStop(() => relay.stop());
  const addresses = await openPublic(listeners, hosted, network, lifecycle);

  for (const dispatcher of dispatchers) dispatcher.start();
  lifecycle.onStop(() => Promise.all(dispatchers.map((dispatcher) => dispatcher.stop(options.drainMs))));

  const setServing = (serving: boolean): void => {
    listeners.internal.setServing(serving);
    listeners.publicGrpc.setServing(serving);
  };
  const updateHealth = (): Promise<void> =>
    checkReady().then(
      () => setServing(true),
      (error) => {
        setServing(false);
        log.warn({ cause: messageOf(error) }, "not ready");
      },
    );
  const healthTimer = setInterval(updateHealth, HEALTH_EVERY_MS);
  lifecycle.onStop(() => {
    log.info("stopping");
    clearInterval(healthTimer);
    setServing(false);
    stop.abort();
  });
  await updateHealth();
  log.info({ ...addresses, services: hosted }, "listening");
  return { ...addresses, internalAddress, wake: () => wake(dispatchers) };
}

function wake(dispatchers: Dispatcher[]): void {
  for (const dispatcher of dispatchers) dispatcher.wake();
}
