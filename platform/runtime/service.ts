import type { FastifyInstance } from "fastify";
import type { Registry } from "prom-client";
import type { Timing } from "../base/timing.ts";
import type { Blobs } from "../blobs/blobs.ts";
import type { EventHandlers } from "../bus/delivery.ts";
import type { Store } from "../bus/store.ts";
import type { Migrations } from "../database/migrate.ts";
import type { Worker } from "../jobs/dispatcher.ts";
import type { Log } from "../observability/log.ts";
import type { Caller } from "../rpc/contract.ts";
import type { Peers } from "../rpc/peers.ts";
import type { Admit, RpcServer } from "../rpc/server.ts";
import type { Blockers } from "./blockers.ts";

/** All that a service is given. None of it tells which mode the service runs in. */
export interface Platform {
  /** The service's own schema. */
  store<Tables>(): Store<Tables>;
  blobs: Blobs;
  peers: Peers;
  metrics: Registry;
  log: Log;
  timing: Timing;
  blockers(): Promise<Blockers>;
  /** Whether this process may work on an evaluation. `framegauge run` works only on its own evaluation. */
  worksOn(evaluation: string): boolean;
  /** True as soon as api deletes the evaluation, before any service has received the event. */
  isDeleted(evaluation: string): Promise<boolean>;
  /** Aborts when the process begins to stop. */
  stopping: AbortSignal;
}

/** Where a service offers its methods. */
export interface Listeners {
  internal: RpcServer;
  admitServices: Admit<Caller>;
  publicGrpc: RpcServer;
  http: FastifyInstance;
}

export interface Service {
  migrations?: Migrations;
  /** Runs after the migrations and before anything listens. A rejection stops the process. */
  start?(): Promise<void>;
  events?: EventHandlers;
  workers?: Worker[];
  /** If true, the service is not ready without the blob store. Others stay ready, so users can see what is wrong. */
  needsBlobs?: boolean;
  /** If true, it stays ready without the bus: the outbox keeps its events meanwhile. */
  worksWithoutBus?: boolean;
  offer(listeners: Listeners): void;
  close?(): void;
}
