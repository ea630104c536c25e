import type { Audit } from "../../../protos/types.ts";
import { FramegaugeError } from "../../base/errors.ts";
import type { OutputTable } from "../../base/output-table.ts";

const COLUMNS = ["signature", "rule", "item", "clip", "task", "question", "options", "truth", "shown", "choices"];

/** The cases as a file, each with the rule that chose it. */
export function caseTable({ conditions, cases: { cases, signatures }, losses }: Audit): OutputTable {
  if (losses) {
    const message = "Only a budget run has cases. --export-subset writes the items that fail in context.";
    throw new FramegaugeError("precondition", "NOT_A_BUDGET_EVALUATION", message);
  }
  const scoreColumns = conditions.map((condition) => `score.${condition}`);
  const rows = cases.map(({ scores, trials, ...own }) => ({
    ...own,
    rule: signatures.find(({ name }) => name === own.signature)?.rule,
    shown: trials.map(({ condition }) => condition).join(">"),
    choices: trials.map(({ choice = "" }) => choice).join(">"),
    ...Object.fromEntries(scoreColumns.map((column, index) => [column, scores[index]])),
  }));
  return { name: "cases", columns: [...COLUMNS, ...scoreColumns], rows };
}
