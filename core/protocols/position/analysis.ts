import type { PositionReport } from "../../../protos/types.ts";
import { type Tally, tallyTotals, tallyTrials } from "../../evaluation/tally.ts";
import type { Analysis, ReportInput } from "../common/protocol.ts";
import { analyseBlind, blindFinding } from "./blind.ts";
import { BLIND, inOrder, positionsOf } from "./conditions.ts";
import { EVIDENCE_OF_TOTALS, positionEvidence } from "./evidence/evidence.ts";
import { positionFinding } from "./evidence/summary.ts";
import { positionFigures } from "./figures.ts";
import { positionWarnings } from "./warnings.ts";

export function analysePosition(input: ReportInput): Analysis {
  const rows = input.kind === "trials" ? input.results : input.totals;
  const conditions = inOrder(input.conditions ?? rows.map(({ condition }) => condition));
  const tally =
    input.kind === "trials"
      ? tallyTrials(input.results, conditions, input.items)
      : tallyTotals(input.totals, conditions);
  if (input.kind === "trials" && conditions.includes(BLIND)) return blindAnalysis(tally);
  const figures = positionFigures(positionsOf(conditions), tally.tasks);
  const evidence = input.kind === "trials" ? positionEvidence(tally.items, figures) : EVIDENCE_OF_TOTALS;
  const position: PositionReport = { ...figures, evidence };
  return {
    sections: { position },
    tally,
    finding: positionFinding(position, input.provenance.settings?.positions),
    warnings: positionWarnings(position, conditions),
    usesClips: evidence.pValue !== undefined,
  };
}

function blindAnalysis(tally: Tally): Analysis {
  const blind = analyseBlind(tally);
  return { sections: { blind }, tally, finding: blindFinding(blind), warnings: [], usesClips: false };
}
