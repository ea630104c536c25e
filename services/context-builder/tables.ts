import type { Generated } from "kysely";
import type { Item } from "../../core/evaluation/item.ts";
import type { Store } from "../../platform/bus/store.ts";
import type { Json, NullableJson } from "../../platform/database/database.ts";
import type { Migrations } from "../../platform/database/migrate.ts";
import type { Dataset, Warning } from "../../protos/types.ts";
import type { RegisteredVideo } from "./datasets/videos.ts";
import type { VideoFacts } from "./frames/inspect.ts";
import { PROBE_MIGRATION } from "./probes/tables.ts";
import { CAPTIONER_WARNINGS_MIGRATION, ERRAND_MIGRATION, type ErrandTables } from "./trials/caption-tables.ts";
import { HOLDING_MIGRATION, LOOKS_TAKEN_MIGRATION } from "./trials/interim-wait.ts";
import { QUOTA_MIGRATION, type QuotaTables } from "./uploads/upload-quota.ts";

export interface BuilderTables extends QuotaTables, ErrandTables {
  /** What was found in a file when it last had this stamp. */
  inspections: { team: string; path: string; stamp: string; facts: Json<VideoFacts> };
  datasets: {
    team: string;
    id: string;
    sequence: Generated<number>;
    name: string;
    summary: Json<Dataset>;
    items: Json<Item[]>;
    videos: Json<RegisteredVideo[]>;
    passages: Json<string[]>;
    registerTime: Date;
  };
  /** How far the building of an evaluation's latest revision has come. */
  builds: {
    evaluation: string;
    sequence: Generated<number>;
    revision: number;
    /** An EvaluationRequested; null once it is built or stopped. */
    request: Uint8Array | null;
    groupsDone: number;
    batchesDone: number;
    captionerWarnings: NullableJson<Warning[]>;
    /** The gate's early look has let it go on. */
    looksTaken: Generated<number>;
  };
  /** The manifests that were sent, as CallsRequested. */
  batches: { team: string; evaluation: string; revision: number; number: number; items: string[]; payload: Uint8Array };
}

export type BuilderStore = Store<BuilderTables>;

export const MIGRATIONS: Migrations = {
  "001-datasets-and-builds": [
    "create table inspections (team text, path text, stamp text not null, facts json not null, primary key (team, path))",
    `create table datasets (
      team text,
      id text,
      sequence bigint generated always as identity,
      name text not null,
      summary json not null,
      items json not null,
      videos json not null,
      register_time timestamptz not null,
      primary key (team, id)
    )`,
    `create table builds (
      evaluation text primary key,
      sequence bigint generated always as identity,
      revision integer not null,
      request bytea,
      groups_done integer not null,
      batches_done integer not null
    )`,
    "create index on builds (sequence) where request is not null",
    `create table batches (
      team text not null,
      evaluation text,
      revision integer,
      number integer,
      items text[] not null,
      payload bytea not null,
      primary key (evaluation, revision, number)
    )`,
  ],
  "010-holding": HOLDING_MIGRATION,
  "003-passages": ["alter table datasets add column passages json not null default '[]'"],
  "020-errands": ERRAND_MIGRATION,
  "021-captioner-warnings": CAPTIONER_WARNINGS_MIGRATION,
  "030-probe-builds": PROBE_MIGRATION,
  "040-upload-quota": QUOTA_MIGRATION,
  "050-looks-taken": LOOKS_TAKEN_MIGRATION,
};
