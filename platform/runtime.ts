import { setMaxListeners } from "node:events";
import type { AddressInfo } from "node:net";
import type { ChannelCredentials, ServerCredentials } from "@grpc/grpc-js";
import { sql } from "kysely";
import { Registry } from "prom-client";
import type { Blobs } from "./blobs/blobs.ts";
import { subscribe } from "./bus/delivery.ts";
import { OutboxRelay } from "./bus/outbox.ts";
import type { Transport } from "./bus/transport.ts";
import type { Database } from "./database/database.ts";
import { migrate } from "./database/migrate.ts";
import { openStore } from "./database/store.ts";
import { createHttpServer } from "./http.ts";
import type { Lifecycle } from "./lifecycle.ts";
import type { Log } from "./log.ts";
import { connectRpc } from "./rpc/client.ts";
import { admitServices } from "./rpc/internal.ts";
import { hostAndPort, RpcServer } from "./rpc/server.ts";
import { PEERS, type PeerName, type Peers, type Platform, type Service, type ServiceName } from "./service.ts";
import { Dispatcher } from "./work/dispatcher.ts";
import { Leases } from "./work/leases.ts";

/** The parts in which the embedded and the cluster mode differ. */
export interface Backends {
  database: Database;
  transport: Transport;
  blobs: Blobs;
}

export interface Network {
  host: string;
  /** For each port, 0 lets the system pick. */
  httpPort: number;
  grpcPort: number;
  internalHost: string;
  internalPort: number;
  internalToken: string;
  /** Where other services listen. One without an address is expected in this process. */
  peers: Partial<Record<PeerName, string>>;
  serverCredentials: ServerCredentials;
  clientCredentials: ChannelCredentials;
}

export interface RuntimeOptions {
  services: Partial<Record<ServiceName, (platform: Platform) => Service>>;
  backends: Backends;
  network: Network;
  leaseMs: number;
  /** How long work in flight may take to finish when the process stops. */
  drainMs: number;
  worksOn(evaluation: string): boolean;
  log: Log;
}

export interface Runtime {
  url: string;
  /** Where the public gRPC API listens, if api runs here. */
  grpcAddress?: string;
  /** Makes workers look again now, after `worksOn` has changed. */
  wake(): void;
}

const REQUEST_DRAIN_MS = 2000;

/** Runs some services in this process. The lifecycle stops them, in the reverse of the order that they start in. */
export async function startRuntime(options: RuntimeOptions, lifecycle: Lifecycle): Promise<Runtime> {
  const { backends, network, leaseMs, log, worksOn } = options;
  const { database, transport, blobs } = backends;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const metrics = new Registry();
  const relay = new OutboxRelay({ database, transport, claimMs: leaseMs, log });
  const leases = new Leases(database, leaseMs, log);
  lifecycle.onStop(() => leases.close());

  async function checkReady(): Promise<void> {
    if (stopping.signal.aborted) throw new Error("The process is stopping.");
    await Promise.all([sql`select 1`.execute(database), transport.check()]);
  }

  const listeners = {
    internal: new RpcServer(log),
    admitServices: admitServices(network.internalToken),
    publicGrpc: new RpcServer(log),
    http: createHttpServer({ metrics, checkReady, log }),
  };
  // Filled once the internal server has its port; nothing asks before then.
  const peers = {} as Peers;

  const hosted = [];
  for (const [name, create] of Object.entries(options.services)) {
    const schema = name.replace("-", "_");
    const own = log.child({ service: name });
    const store = <Tables>() => openStore<Tables>(database, schema, relay.wake);
    const service = create({ store, blobs, peers, metrics, log: own, worksOn, stopping: stopping.signal });
    lifecycle.onStop(() => service.close?.());
    if (service.migrations) await migrate(database, schema, service.migrations);
    service.offer(listeners);
    const dispatchers = (service.workers ?? []).map((worker) => new Dispatcher(worker, leases, own));
    hosted.push({ name, handlers: service.events, dispatchers, log: own });
  }

  const internalPort = await listeners.internal.listen(
    network.internalHost,
    network.internalPort,
    network.serverCredentials,
  );
  lifecycle.onStop(() => listeners.internal.close(REQUEST_DRAIN_MS));
  for (const service of Object.keys(PEERS) as PeerName[]) {
    const address = network.peers[service] ?? hostAndPort("127.0.0.1", internalPort);
    const peer = { service, address, credentials: network.clientCredentials, token: network.internalToken };
    const client = connectRpc(PEERS[service], peer);
    lifecycle.onStop(() => client.close());
    Object.assign(peers, { [service]: client.methods });
  }

  const subscriptions = hosted.flatMap(({ name, handlers, dispatchers, log }) => {
    const onHandled = (): void => wake(dispatchers);
    return handlers
      ? [subscribe({ service: name, handlers, database, log, stopping: stopping.signal, onHandled })]
      : [];
  });
  lifecycle.onStop(() => transport.close());
  await transport.start(subscriptions);
  relay.start();
  lifecycle.onStop(() => relay.stop());

  await listeners.http.listen({ host: network.host, port: network.httpPort });
  lifecycle.onStop(async () => {
    const deadline = setTimeout(() => listeners.http.server.closeAllConnections(), REQUEST_DRAIN_MS);
    await listeners.http.close();
    clearTimeout(deadline);
  });
  let grpcAddress: string | undefined;
  if (options.services.api) {
    const port = await listeners.publicGrpc.listen(network.host, network.grpcPort, network.serverCredentials);
    lifecycle.onStop(() => listeners.publicGrpc.close(REQUEST_DRAIN_MS));
    grpcAddress = hostAndPort(network.host, port);
  }

  const dispatchers = hosted.flatMap((service) => service.dispatchers);
  for (const dispatcher of dispatchers) dispatcher.start();
  lifecycle.onStop(() => Promise.all(dispatchers.map((dispatcher) => dispatcher.stop(options.drainMs))));

  const setServing = (serving: boolean): void => {
    listeners.internal.setServing(serving);
    listeners.publicGrpc.setServing(serving);
  };
  setServing(true);
  lifecycle.onStop(() => {
    setServing(false);
    stopping.abort();
  });

  const { port } = listeners.http.server.address() as AddressInfo;
  return { url: `http://${hostAndPort(network.host, port)}`, grpcAddress, wake: () => wake(dispatchers) };
}

function wake(dispatchers: Dispatcher[]): void {
  for (const dispatcher of dispatchers) dispatcher.wake();
}
