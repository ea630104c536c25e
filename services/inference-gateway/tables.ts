import type { Generated } from "kysely";
import type { Json } from "../../platform/database/database.ts";
import type { Migrations } from "../../platform/database/migrate.ts";
import type { Store } from "../../platform/database/store.ts";
import type { CallTarget, Reply } from "../../protos/types.ts";

export interface GatewayTables {
  /** Where each checkpoint is served now. */
  targets: { checkpoint: string; version: number; target: Json<CallTarget> };
  /** The latest revision of an evaluation that has asked for calls, and whether it is stopped. */
  evaluations: { id: string; team: string; revision: number; stopped: boolean };
  batches: {
    evaluation: string;
    revision: number;
    number: number;
    checkpoint: string;
    /** A CallsRequested; null once it is answered or dropped. The row stays, so that a duplicate is known as one. */
    payload: Uint8Array | null;
  };
  replies: { key: string; team: string; checkpoint: string; reply: Json<Reply>; createTime: Generated<Date> };
}

export type GatewayStore = Store<GatewayTables>;

export const MIGRATIONS: Migrations = {
  "001-queue-and-replies": [
    "create table targets (checkpoint text primary key, version integer not null, target json not null)",
    `create table evaluations (
      id text primary key,
      team text not null,
      revision integer not null,
      stopped boolean not null
    )`,
    `create table batches (
      evaluation text,
      revision integer,
      number integer,
      checkpoint text not null,
      payload bytea,
      primary key (evaluation, revision, number)
    )`,
    "create index on batches (checkpoint, evaluation, number) where payload is not null",
    `create table replies (
      key text primary key,
      team text not null,
      checkpoint text not null,
      reply json not null,
      create_time timestamptz not null default now()
    )`,
    "create index on replies (checkpoint)",
  ],
};
