import type { Warning } from "../../protos/types.ts";
import { printable } from "./text.ts";

export function printWarnings(warnings: Warning[]): void {
  for (const { message } of warnings) process.stderr.write(`Warning: ${printable(message)}\n`);
}
