import type { ColumnType, Generated } from "kysely";
import type { Store } from "../../platform/bus/store.ts";
import type { Json } from "../../platform/database/database.ts";
import type { Migrations } from "../../platform/database/migrate.ts";
import type { Answer, Comparison, FlippedItem, Judgement, Outcome, PlannedItem, Report } from "../../protos/types.ts";
import { GRADING_MIGRATION, type GradingColumns } from "./outcomes/grading-tables.ts";
import type { Ledger } from "./outcomes/scoring-state.ts";

export interface ScorerTables {
  /** `due` is true while the latest revision waits for its report. */
  evaluations: { id: string; team: string; ledger: Json<Ledger>; due: boolean };
  items: { evaluation: string; key: string; item: Json<PlannedItem> };
  trials: GradingColumns & {
    evaluation: string;
    itemKey: string;
    condition: string;
    answer: Json<Omit<Answer, "id">>;
    /** These are null while the answer waits for its item's page of the plan. `sequence` is the trial's number. */
    sequence: number | null;
    outcome: Outcome | null;
    score: number | null;
    choice: string | null;
  };
  reports: {
    team: string;
    evaluation: string;
    revision: number;
    report: Json<Report>;
    model: string;
    suiteEntry: string;
    step: number | null;
    checkpointTime: string;
    /** True for a stopped evaluation, which is no point in its model's history. */
    partial: boolean;
    createTime: Generated<Date>;
  };
  comparisons: {
    team: string;
    id: string;
    sequence: Generated<number>;
    baseline: string | null;
    candidate: string;
    /** Without its flipped items, which lists do not read. */
    comparison: Json<Comparison>;
    flipped: Json<FlippedItem[]>;
    createTime: Generated<Date>;
  };
  /** What api decided of an evaluation, for the gauges. `revision` is the verdict's. */
  verdicts: {
    evaluation: string;
    revision: number;
    reportRevision: number;
    checkpoint: string;
    judgements: Json<Judgement[]>;
    baselineComparison: string | null;
    decideTime: ColumnType<Date, string>;
  };
}

export type ScorerStore = Store<ScorerTables>;

export const MIGRATIONS: Migrations = {
  "001-outcomes-and-reports": [
    "create table evaluations (id text primary key, team text not null, ledger json not null, due boolean not null)",
    "create index on evaluations (id) where due",
    "create table items (evaluation text, key text, item json not null, primary key (evaluation, key))",
    `create table trials (
      evaluation text,
      item_key text,
      condition text,
      answer json not null,
      sequence integer,
      outcome text,
      score double precision,
      choice text,
      primary key (evaluation, item_key, condition)
    )`,
    "create index on trials (evaluation, sequence)",
    `create table reports (
      team text not null,
      evaluation text,
      revision integer,
      report json not null,
      model text not null,
      suite_entry text not null,
      step integer,
      checkpoint_time timestamptz not null,
      partial boolean not null,
      create_time timestamptz not null default now(),
      primary key (evaluation, revision)
    )`,
    "create index on reports (team, model, suite_entry)",
  ],
  "002-comparisons": [
    `create table comparisons (
      team text,
      id text,
      sequence bigint generated always as identity,
      baseline text,
      candidate text not null,
      comparison json not null,
      flipped json not null,
      create_time timestamptz not null default now(),
      primary key (team, id)
    )`,
    "create index on comparisons (team, sequence)",
  ],
  "003-verdicts": [
    `create table verdicts (
      evaluation text,
      revision integer,
      report_revision integer not null,
      checkpoint text not null,
      judgements json not null,
      baseline_comparison text,
      decide_time timestamptz not null,
      primary key (evaluation, revision)
    )`,
  ],
  "020-grading": GRADING_MIGRATION,
};
