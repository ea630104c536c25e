import type { FastifyInstance } from "fastify";
import type { Registry } from "prom-client";
import type { Services } from "../../protos/types.ts";
import type { Blobs } from "../blobs/blobs.ts";
import type { EventHandlers } from "../bus/delivery.ts";
import type { Store } from "../bus/store.ts";
import type { Migrations } from "../database/migrate.ts";
import type { Worker } from "../jobs/dispatcher.ts";
import type { Log } from "../observability/log.ts";
import type { Caller, Methods } from "../rpc/contract.ts";
import type { Admit, RpcServer } from "../rpc/server.ts";
import type { Holdups } from "./blockers.ts";

/** The team that owns everything on a server without keys. */
export const DEFAULT_TEAM = "default";

/** The services that answer questions, and the gRPC service that each offers. */
export const PEERS = {
  "context-builder": "ContextBuilderService",
  "inference-gateway": "InferenceGatewayService",
  scorer: "ScorerService",
  reporting: "ReportingService",
} as const satisfies Record<string, keyof Services>;

export type PeerName = keyof typeof PEERS;
export type ServiceName = "api" | PeerName;
export type Peers = { [Name in PeerName]: Methods<Services[(typeof PEERS)[Name]]> };

export const SERVICE_NAMES = ["api", ...Object.keys(PEERS)] as ServiceName[];

export function schemaOf(service: string): string {
  return service.replace("-", "_");
}

/** All that a service is given. None of it tells which mode the service runs in. */
export interface Platform {
  /** The service's own schema. */
  store<Tables>(): Store<Tables>;
  blobs: Blobs;
  peers: Peers;
  metrics: Registry;
  log: Log;
  holdups(): Promise<Holdups>;
  /** Whether this process may move an evaluation on: `run` works on its own alone. */
  worksOn(evaluation: string): boolean;
  /** True from the moment that api deletes it, before any service has heard. */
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
  /** Then it is not ready without the blob store. The others stay ready, so that users can see what is wrong. */
  needsBlobs?: boolean;
  offer(listeners: Listeners): void;
  close?(): void;
}
