import { formatPValue, formatScore } from "../../../core/base/wording.ts";
import type { PositionReport, ReplyMeasure, ReplyTrend } from "../../../protos/types.ts";
import { type Column, type TextTable, table } from "../../model/text-table.ts";

const NAMES: Record<ReplyMeasure, [column: string, subject: string]> = {
  length: ["Reply tokens", "the length of the replies"],
  truncated: ["Cut, %", "the share of cut replies"],
  refused: ["Refused, %", "the share of refusals"],
  margin: ["Margin", "the margin between the two likeliest options"],
};

const LIST = new Intl.ListFormat("en-GB");

export function describeTrends({ replies }: PositionReport): string | undefined {
  const tested = replies?.trends.filter(({ pValue }) => pValue !== undefined) ?? [];
  const differing = tested.filter(({ differs }) => differs);
  const named = ({ measure, pValue }: ReplyTrend): string => `${NAMES[measure][1]} (${formatPValue(pValue)})`;
  if (differing.length > 0) return `Position also changes ${LIST.format(differing.map(named))}.`;
  if (tested.length === 0) return undefined;
  return `Position was not found to change ${LIST.format(tested.map(({ measure }) => NAMES[measure][1]))}.`;
}

/** With `onlyDiffering`, it has no rows unless some measure depends on the position. */
export function trendTable({ positions, replies }: PositionReport, onlyDiffering = false): TextTable {
  const trends = replies?.trends.filter(({ differs }) => differs || !onlyDiffering) ?? [];
  const hasAlone = trends.some(({ alone }) => alone !== undefined);
  const rows = trends.length > 0 ? [...(hasAlone ? [-1] : []), ...positions.keys()] : [];
  return table("Replies by position", rows, [
    ["Position", (index) => String(positions[index] ?? "alone")],
    ...trends.map(
      ({ measure, alone, byPosition }): Column<number> => [
        NAMES[measure][0],
        (index) => formatScore(byPosition[index] ?? alone, 1),
      ],
    ),
  ]);
}
