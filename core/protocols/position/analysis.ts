import type { PositionReport, ReplyPatterns } from "../../../protos/types.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { type Tally, tallyTotals, tallyTrials } from "../../evaluation/tally.ts";
import type { Analysis, ReportInput } from "../common/protocol.ts";
import { analyseBlind, blindFinding } from "./blind.ts";
import { BLIND, inOrder, positionsOf } from "./conditions.ts";
import { EVIDENCE_OF_TOTALS, positionEvidence } from "./evidence/evidence.ts";
import { positionFinding } from "./evidence/summary.ts";
import { type PositionFigures, positionFigures } from "./figures.ts";
import { findLetterFallback, letterWarning } from "./replies/letter-fallback.ts";
import { replyTrends } from "./replies/trends.ts";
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
  const replies = replyPatterns(tally.items, figures);
  const position: PositionReport = { ...figures, evidence, ...(replies && { replies }) };
  return {
    sections: { position },
    tally,
    finding: positionFinding(position, input.provenance.settings?.positions),
    warnings: [
      ...positionWarnings(position, conditions),
      ...(replies?.letterFallback ? [letterWarning(replies.letterFallback)] : []),
    ],
    usesClips: evidence.pValue !== undefined,
  };
}

function replyPatterns(rows: TrialResult[][], { positions, sMeta }: PositionFigures): ReplyPatterns | undefined {
  if (positions.length === 0) return undefined;
  const trends = replyTrends(rows, positions);
  const letterFallback = sMeta === undefined ? undefined : findLetterFallback(rows, positions);
  return letterFallback ? { trends, letterFallback } : trends.length > 0 ? { trends } : undefined;
}

function blindAnalysis(tally: Tally): Analysis {
  const blind = analyseBlind(tally);
  return { sections: { blind }, tally, finding: blindFinding(blind), warnings: [], usesClips: false };
}
