import { CALIBRATION_NOTICE, subjectOf } from "../../../core/base/wording.ts";
import type { Audit, AuditCase, LossAudit } from "../../../protos/types.ts";
import type { TextTable } from "../../model/text-table.ts";
import { joinBlocks } from "../../terminal/blocks.ts";
import { painter, type ViewOptions } from "../../terminal/style.ts";
import { tableBlock } from "../../terminal/table.ts";
import { printable } from "../../terminal/text.ts";
import { describeLoss, factorView, LOSSES_NOTE } from "./losses.ts";
import * as say from "./presentation.ts";
import { replicationTables, riskTable, selectorTables, signatureTable } from "./text-tables.ts";

export function renderAudit(audit: Audit, { color, width }: ViewOptions): string {
  const { provenance, losses } = audit;
  const paint = painter(color);
  const section = (title: string, sentences: string[], tables: TextTable[] = []): string[][] => [
    [paint(["bold", "underline"], title), ...sentences.map(printable)],
    ...tables.map((table) => tableBlock(table, width, paint)),
  ];
  const caseLines = (own: AuditCase): string[] => [
    `${paint("bold", printable(own.signature))}  ${paint("dim", printable(say.caseFacts(own)))}`,
    ...(own.question ? [`  ${printable(own.question)}`] : []),
    `  ${printable(own.trials.map(say.describeTrial).join(" · "))}`,
  ];
  const lossBlocks = (own: LossAudit): string[][] => [
    [describeLoss(own)],
    ...own.factors.map(factorView).flatMap(({ title, finding, table }) => section(title, [finding], [table])),
    [paint("dim", LOSSES_NOTE)],
  ];
  const budgetBlocks = ({ curve, replication, risk, selectors, cases }: Audit): string[][] => [
    ...section("Does the curve fall?", say.describeCurve(curve)),
    ...(replication
      ? section("Replication", say.describeReplication(replication), replicationTables(replication))
      : []),
    ...section("Risk factors for confusion", say.describeRisk(risk), [riskTable(risk)]),
    ...section("A budget for each item", say.describeSelectors(selectors), selectorTables(selectors)),
    ...section("Cases", [], [signatureTable(cases)]),
    cases.cases.flatMap(caseLines),
  ];
  return joinBlocks(
    [
      [paint("bold", printable(`Audit: ${subjectOf(provenance)}`)), paint("dim", printable(say.auditBasis(audit)))],
      provenance.calibration ? [CALIBRATION_NOTICE] : [],
      ...(losses ? lossBlocks(losses) : budgetBlocks(audit)),
    ],
    width,
  );
}
