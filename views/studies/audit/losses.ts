// The audit of a position run, in words and cells.
import { formatInterval, formatPValue, formatScore, quote, someOf } from "../../../core/base/wording.ts";
import type { LossAudit, LossFactor, LossFactorKind } from "../../../protos/types.ts";
import { type TextTable, table } from "../../model/text-table.ts";

const NAMES: Record<LossFactorKind, [title: string, column: string]> = {
  task: ["Tasks", "Task"],
  "clip-length": ["Clip lengths", "Length"],
  "video-type": ["Video types", "Type"],
  background: ["Backgrounds", "Background"],
};

const MOST_ROWS = 10;

export const LOSSES_NOTE =
  "Each p-value is for losing more than the other items, and is corrected for all the tests here. None of this shows a cause.";

export function describeLoss({ loss, interval, weakPositions }: LossAudit): string {
  const range = interval ? ` (95%: ${formatInterval(interval)})` : "";
  return `An item scores ${formatScore(loss, 1)} points more alone${range} than at the weak positions: ${weakPositions.join(", ")}.`;
}

export function factorView({ kind, groups, whyNot }: LossFactor): { title: string; finding: string; table: TextTable } {
  const [title, column] = NAMES[kind];
  const worse = groups.filter(({ losesMore }) => losesMore);
  const shown = groups.filter(({ losesMore }, index) => losesMore || index < MOST_ROWS - worse.length);
  const finding =
    worse.length > 0
      ? `The loss is larger in ${someOf(worse.map(({ name }) => quote(name)))}.`
      : `None of the ${groups.length} tested clearly loses more than the rest.`;
  return {
    title,
    finding: whyNot ?? finding,
    table: table("", shown, [
      [column, ({ name }) => name],
      ["Items", ({ items }) => String(items)],
      ["Clips", ({ clips }) => String(clips)],
      ["Loss", ({ loss }) => formatScore(loss, 1)],
      ["Corrected", ({ pValue }) => formatPValue(pValue)],
    ]),
  };
}
