import type { Generated, Selectable } from "kysely";
import type { Store } from "../../platform/bus/store.ts";
import type { Json, NullableJson } from "../../platform/database/database.ts";
import type { Migrations } from "../../platform/database/migrate.ts";
import type {
  CreateWebhookRequest,
  Dataset,
  EntryReport,
  EvaluationState,
  Failure,
  OutcomeCounts,
  Role,
  Serving,
  Settings,
  Suite,
  TrialShape,
  Verdict,
  WebhookAttempt,
  WebhookData,
  WebhookDeliveryState,
  Weights,
} from "../../protos/types.ts";
import { LOOKS_MIGRATION, type Look, type LookTables } from "./evaluations/interim-plan.ts";
import { SWEEPS_MIGRATION, type SweepTable } from "./sweeps/table.ts";

/** By service: its latest word on what holds an evaluation up. */
export type Waits = Record<string, { waitingFor?: string; unixMilliseconds: number }>;

interface Listed {
  team: string;
  sequence: Generated<number>;
  createTime: Generated<Date>;
}

export interface ApiTables extends LookTables {
  teams: { name: string };
  keys: Listed & { id: string; role: Role; name: string | null; hash: string; revokeTime: Date | null };
  /** One row, which all replicas share. */
  pageSecret: { secret: string };
  models: Listed & { name: string };
  checkpoints: Listed & {
    id: string;
    model: string;
    name: string;
    step: number | null;
    labels: Json<Record<string, string>>;
    serving: Json<Serving>;
    servingVersion: number;
    weights: NullableJson<Weights>;
    fingerprint: string | null;
    parent: string | null;
    /** Its suite kept only the latest checkpoint when it was posted. */
    givesWay: boolean;
  };
  suites: { team: string; model: string; suite: Json<Suite> };
  verdicts: {
    id: string;
    team: string;
    model: string;
    checkpoint: string;
    /** As it stood when the checkpoint was posted. */
    suite: Json<Suite>;
    /** True while it waits for a first or a new decision. */
    pending: boolean;
    /** A reference's evaluation that had not ended when it was last looked at. */
    awaits: string | null;
    decided: NullableJson<Verdict>;
  };
  evaluations: Listed & {
    id: string;
    model: string;
    checkpoint: string;
    dataset: string;
    datasetFacts: Json<Pick<Dataset, "name" | "digest" | "warnings">>;
    /** The id that its checkpoint's replies were stored under. */
    checkpointId: string;
    settings: Json<Settings>;
    /** A hash of the dataset's content and the settings: evaluations that share it can be compared. */
    experiment: string;
    suiteEntry: string;
    /** What its endpoints served when it was accepted. */
    serves: NullableJson<string>;
    /** The verdict that it was started for. */
    verdict: string | null;
    look: NullableJson<Look>;
    largestTrial: Json<TrialShape>;
    spendingCap: number | null;
    capVersion: Generated<number>;
    /** The version of the cap at which the gateway has paused this revision. */
    pausedAtCap: number | null;
    state: EvaluationState;
    revision: number;
    trials: number;
    outcomes: Json<OutcomeCounts>;
    waits: Json<Waits>;
    failure: NullableJson<Failure>;
    /** Every trial of this revision has left the context-builder. */
    built: Generated<boolean>;
    reportReady: boolean;
    endTime: Date | null;
  };
  sweeps: SweepTable;
  webhooks: Listed & {
    id: string;
    model: string | null;
    events: Json<string[]>;
    receiver: Json<Pick<CreateWebhookRequest, "url" | "urlEnv" | "secretEnv">>;
    deleteTime: Date | null;
  };
  deliveries: Omit<Listed, "team"> & {
    id: string;
    webhook: string;
    event: string;
    news: Json<Omit<WebhookData, "metrics" | "calibration">>;
    /** Where its metrics are to come from. */
    reports: Json<EntryReport[]>;
    /** Null until its first attempt. */
    body: string | null;
    state: Generated<WebhookDeliveryState>;
    attempts: Json<WebhookAttempt[]>;
    nextAttemptTime: Generated<Date>;
  };
  idempotencyKeys: {
    team: string;
    key: string;
    requestDigest: string;
    mintedId: string;
    response: NullableJson<unknown>;
    createTime: Generated<Date>;
  };
}

export type EvaluationRow = Selectable<ApiTables["evaluations"]>;
export type ApiStore = Store<ApiTables>;

export const MIGRATIONS: Migrations = {
  "001-models-and-evaluations": [
    "create table teams (name text primary key)",
    "insert into teams values ('default')",
    `create table models (
      team text references teams,
      name text,
      sequence bigint generated always as identity,
      create_time timestamptz not null default now(),
      primary key (team, name)
    )`,
    `create table checkpoints (
      id text primary key,
      team text not null,
      model text not null,
      name text not null,
      step integer,
      labels json not null,
      serving json not null,
      serving_version integer not null,
      weights json,
      fingerprint text,
      parent text,
      gives_way boolean not null,
      sequence bigint generated always as identity,
      create_time timestamptz not null default now(),
      unique (team, model, name),
      foreign key (team, model) references models
    )`,
    `create table suites (
      team text,
      model text,
      suite json not null,
      primary key (team, model),
      foreign key (team, model) references models
    )`,
    `create table verdicts (
      id text primary key,
      team text not null,
      model text not null,
      checkpoint text not null,
      suite json not null,
      pending boolean not null,
      awaits text,
      decided json,
      unique (team, model, checkpoint),
      foreign key (team, model, checkpoint) references checkpoints (team, model, name)
    )`,
    "create index on verdicts (id) where pending",
    `create table evaluations (
      id text primary key,
      team text not null,
      model text not null,
      checkpoint text not null,
      dataset text not null,
      dataset_facts json not null,
      checkpoint_id text not null,
      settings json not null,
      experiment text not null,
      suite_entry text not null,
      serves json,
      verdict text references verdicts,
      largest_trial json not null,
      spending_cap double precision,
      cap_version integer not null default 1,
      paused_at_cap integer,
      state text not null,
      revision integer not null,
      trials integer not null,
      outcomes json not null,
      waits json not null,
      failure json,
      built boolean not null default false,
      report_ready boolean not null,
      sequence bigint generated always as identity,
      create_time timestamptz not null default now(),
      end_time timestamptz,
      foreign key (team, model, checkpoint) references checkpoints (team, model, name)
    )`,
    "create index on evaluations (team, sequence)",
    "create index on evaluations (team, model, experiment)",
    "create index on evaluations (verdict)",
    `create table idempotency_keys (
      team text references teams,
      key text,
      request_digest text not null,
      minted_id text not null,
      response json,
      create_time timestamptz not null default now(),
      primary key (team, key)
    )`,
  ],
  "002-keys": [
    `create table keys (
      id text primary key,
      team text not null references teams,
      role text not null,
      name text,
      hash text not null unique,
      sequence bigint generated always as identity,
      create_time timestamptz not null default now(),
      revoke_time timestamptz
    )`,
  ],
  "003-page-secret": [
    "create table page_secret as select gen_random_uuid()::text || gen_random_uuid()::text as secret",
  ],
  "004-webhooks": [
    `create table webhooks (
      id text primary key,
      team text not null references teams,
      model text,
      events json not null,
      receiver json not null,
      sequence bigint generated always as identity,
      create_time timestamptz not null default now(),
      delete_time timestamptz
    )`,
    `create table deliveries (
      id text primary key,
      webhook text not null references webhooks,
      event text not null,
      news json not null,
      reports json not null,
      body text,
      state text not null default 'pending',
      attempts json not null,
      next_attempt_time timestamptz not null default now(),
      sequence bigint generated always as identity,
      create_time timestamptz not null default now()
    )`,
    "create index on deliveries (webhook, sequence)",
    "create index on deliveries (next_attempt_time) where state = 'pending'",
  ],
  "010-looks": LOOKS_MIGRATION,
  "040-sweeps": SWEEPS_MIGRATION,
};
