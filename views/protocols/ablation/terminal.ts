import type { Report } from "../../../protos/types.ts";
import type { TextTable } from "../../model/text-table.ts";
import type { Paint } from "../../terminal/style.ts";
import { tableBlock } from "../../terminal/table.ts";
import { conditionTable, describeSubset, EFFECTS_NOTE, effectTable, taskTables } from "./text-tables.ts";

export function ablationBlocks({ ablation }: Report, width: number, paint: Paint): string[][] {
  if (!ablation?.items) return [["There are no figures."]];
  const block = (table: TextTable): string[] => tableBlock(table, width, paint);
  const subset = describeSubset(ablation);
  return [
    block(conditionTable(ablation)),
    ablation.effects.length > 0 ? [...block(effectTable(ablation)), paint("dim", EFFECTS_NOTE)] : [],
    ...taskTables(ablation).map(block),
    subset ? [subset] : [],
  ];
}
