import type { Generated } from "kysely";
import type { Json } from "../../../platform/database/database.ts";
import type { SweepPanel } from "../../../protos/types.ts";

/** A sweep stores no state: its state is derived from its evaluations. */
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
