import type { Report } from "../../../protos/types.ts";
import type { Paint } from "../../terminal/style.ts";
import { tableBlock } from "../../terminal/table.ts";
import { causeSteps, causeTable, contextSteps, lengthTable, remedySteps } from "./text-tables.ts";

/** With the report's heading and summary, it fits one screen. */
export function explainBlocks({ explain }: Report, width: number, paint: Paint): string[][] {
  if (!explain?.effectiveContext) return [];
  const steps = [remedySteps, causeSteps, contextSteps].flatMap((stepsOf) => stepsOf(explain));
  return [
    tableBlock(causeTable(explain), width, paint),
    tableBlock(lengthTable(explain.effectiveContext), width, paint),
    steps.length > 0 ? [paint("bold", "What to do"), ...steps] : [],
  ];
}
