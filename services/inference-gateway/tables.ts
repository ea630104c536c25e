import type { Generated } from "kysely";
import type { Store } from "../../platform/bus/store.ts";
import type { Json, NullableJson } from "../../platform/database/database.ts";
import type { Migrations } from "../../platform/database/migrate.ts";
import type {
  CallsRequested,
  CallTarget,
  Generation,
  Launch,
  Preflight,
  PreflightSummary,
  Reply,
  ServerIdentity,
  TrialShape,
  Warning,
} from "../../protos/types.ts";
import type { Order } from "./launch/launcher.ts";
import { LEFTOVERS_MIGRATION, type LeftoverTable } from "./queue/deletion.ts";

export interface Terms {
  largestTrial: TrialShape;
  generation: Generation;
  skipPreflight: boolean;
  serves?: string;
  /** An errand to a checkpoint without a price, which no spending cap holds back. */
  isFree?: boolean;
  /** An errand that may have the evaluated model's default key. */
  sharesModelKey?: boolean;
}

export interface Clearance {
  server: ServerIdentity;
  preflights: Preflight[];
  /** Every replica takes them. */
  sendsMediaOptions?: boolean;
  /** For the report. */
  warnings: Warning[];
  summary?: PreflightSummary;
}

export interface UsageRow {
  team: string;
  evaluation: string;
  calls: number;
  callsWithoutCounts: number;
  promptTokens: number;
  cachedTokens: number;
  completionTokens: number;
  seconds: number;
  longestSeconds: number;
  cost: number | null;
}

export interface GatewayTables {
  /** Where each checkpoint is served now, and what its servers first said that they serve. */
  targets: { checkpoint: string; version: number; target: Json<CallTarget>; identity: NullableJson<ServerIdentity> };
  /** The latest revision of each evaluation that the gateway has heard of. */
  evaluations: {
    id: string;
    team: string;
    revision: number;
    stopped: boolean;
    /** Null until the evaluation's request has come. Its calls wait for that. */
    terms: NullableJson<Terms>;
    /** Null until this revision has passed its preflight. */
    clearance: NullableJson<Clearance>;
    spendingCap: number | null;
    capVersion: Generated<number>;
    paused: Generated<boolean>;
    /** Both come with `terms`. */
    checkpoint: string | null;
    requestTime: Generated<Date>;
  };
  /** Checkpoints whose weights are whole, and that wait for a launcher's slot or hold one. */
  launches: {
    checkpoint: string;
    team: string;
    launcher: string;
    launch: Json<Launch>;
    queueTime: Date;
    /** Set when it takes a slot, before anything is started. The row goes only once the server has ended. */
    launched: NullableJson<Order>;
    stopTime: Date | null;
  };
  usage: UsageRow;
  leftovers: LeftoverTable;
  batches: {
    evaluation: string;
    revision: number;
    number: number;
    checkpoint: string;
    /** A CallsRequested; null once it is answered or dropped. The row stays, so that a duplicate is known as one. */
    payload: Uint8Array | null;
  };
  /** Calls that a revision has given up on, by their reply's key. Another revision tries them again. */
  failures: { evaluation: string; revision: number; key: string; failure: Json<string> };
  replies: {
    key: string;
    team: string;
    checkpoint: string;
    reply: Json<Reply>;
    /** False until its server has said, after the reply, that it still serves the checkpoint. */
    verified: boolean;
    createTime: Generated<Date>;
  };
  /** A few of a checkpoint's calls, each as a batch of one, which can be asked again. */
  samples: { key: string; checkpoint: string; evaluation: string; batch: Json<CallsRequested> };
}

export type GatewayStore = Store<GatewayTables>;

export const MIGRATIONS: Migrations = {
  "001-queue-and-replies": [
    "create table targets (checkpoint text primary key, version integer not null, target json not null, identity json)",
    `create table evaluations (
      id text primary key,
      team text not null,
      revision integer not null,
      stopped boolean not null,
      terms json,
      clearance json,
      spending_cap double precision,
      cap_version integer not null default 0,
      paused boolean not null default false,
      checkpoint text,
      request_time timestamptz not null default now()
    )`,
    "create index on evaluations (checkpoint) where not stopped",
    `create table launches (
      checkpoint text primary key,
      team text not null,
      launcher text not null,
      launch json not null,
      queue_time timestamptz not null,
      launched json,
      stop_time timestamptz
    )`,
    `create table usage (
      team text not null,
      evaluation text primary key,
      calls integer not null,
      calls_without_counts integer not null,
      prompt_tokens bigint not null,
      cached_tokens bigint not null,
      completion_tokens bigint not null,
      seconds double precision not null,
      longest_seconds double precision not null,
      cost double precision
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
    `create table failures (
      evaluation text,
      revision integer,
      key text,
      failure json not null,
      primary key (evaluation, revision, key)
    )`,
    `create table replies (
      key text primary key,
      team text not null,
      checkpoint text not null,
      reply json not null,
      create_time timestamptz not null default now()
    )`,
    "create index on replies (checkpoint)",
  ],
  "050-leftovers": LEFTOVERS_MIGRATION,
  "060-verified-replies": [
    "alter table replies add verified boolean not null default true",
    "create index on replies (checkpoint) where not verified",
    "create table samples (key text primary key, checkpoint text not null, evaluation text not null, batch json not null)",
    "create index on samples (checkpoint)",
  ],
};
