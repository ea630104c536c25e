import type { Generated } from "kysely";
import type { Json } from "../../../platform/database/database.ts";
import type { SweepPanel } from "../../../protos/types.ts";

/** A sweep has no state of its own: that is read from its evaluations. */
export interface SweepTable {
  id: string;
  team: string;
  sequence: Generated<number>;
  name: string;
  dataset: string;
  digest: string;
  runs: Json<{ label: string; size?: number; evaluation: string }[]>;
  panels: Json<SweepPanel[]>;
  createTime: Generated<Date>;
}

export const SWEEPS_MIGRATION = [
  `create table sweeps (
    id text primary key,
    team text not null references teams,
    sequence bigint generated always as identity,
    name text not null,
    dataset text not null,
    digest text not null,
    runs json not null,
    panels json not null,
    create_time timestamptz not null default now()
  )`,
  "create index on sweeps (team, sequence)",
];
