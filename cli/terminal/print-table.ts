import type { TextTable } from "../../views/model/text-table.ts";
import { painter, viewOptionsOf } from "../../views/terminal/style.ts";
import { layOut } from "../../views/terminal/table.ts";

export function printTable(table: TextTable): void {
  for (const line of layOut(table, painter(viewOptionsOf(process.stdout).color))) process.stdout.write(`${line}\n`);
}
