// The tables of an audit, as text.

import { formatInterval, formatScore, formatSigned } from "../../../core/base/wording.ts";
import type {
  Agreement,
  CaseTable,
  FeatureGroup,
  PolicyScore,
  ReplicatedFigure,
  Replication,
  RiskFactors,
  Selector,
  Selectors,
} from "../../../protos/types.ts";
import { type TextTable, table } from "../../model/text-table.ts";
import { formatCost, formatCount } from "../../protocols/budget/presentation.ts";
import { SELECTOR_NAMES } from "./presentation.ts";

const chance = (value: number | undefined): string | undefined =>
  value === undefined ? undefined : value < 0.001 ? "<0.001" : formatScore(value, 3);

export function replicationTables({ figures, conditions, agreements }: Replication): TextTable[] {
  return [
    table<ReplicatedFigure>(
      "Figures of the two runs",
      [...figures, ...conditions.map(({ accuracy }) => accuracy)],
      [
        ["Figure", ({ name }) => name],
        ["First", ({ first }) => formatScore(first)],
        ["Second", ({ second }) => formatScore(second)],
        ["Difference", ({ difference }) => formatSigned(difference, 2)],
        ["95% interval", ({ interval }) => formatInterval(interval)],
        ["Beyond noise", ({ differs }) => (differs ? "yes" : undefined)],
      ],
    ),
    table<Agreement>(
      "Agreement of the items",
      [...conditions.map(({ agreement }) => agreement), ...agreements],
      [
        ["On", ({ name }) => name],
        ["Agree", ({ agreement }) => formatScore(agreement)],
        ["95% interval", ({ interval }) => formatInterval(interval)],
        ["Differ", ({ differing }) => formatCount(differing)],
        ["κ", ({ kappa }) => (kappa === undefined ? undefined : formatScore(kappa))],
      ],
    ),
  ];
}

export function riskTable({ factors }: RiskFactors): TextTable {
  return table("Features of confused items", factors, [
    ["Feature", ({ feature }) => feature],
    ["Confused", ({ confusedMean }) => formatScore(confusedMean)],
    ["Others", ({ otherMean }) => formatScore(otherMean)],
    ["δ", ({ delta }) => formatSigned(delta, 2)],
    ["95% interval", ({ deltaInterval }) => formatInterval(deltaInterval, 2)],
    ["q", ({ adjustedPValue }) => chance(adjustedPValue)],
    ["Odds", ({ oddsRatio }) => formatScore(oddsRatio)],
    ["Partial q", ({ partialAdjustedPValue }) => chance(partialAdjustedPValue)],
    ["Finding", ({ finding }) => (finding === "none" ? undefined : finding)],
  ]);
}

type PolicyRow = Partial<Selector> & { name: string; score: PolicyScore };

export function selectorTables({ selectors, bestFixed, vote, oracle }: Selectors): TextTable[] {
  if (!bestFixed || !oracle) return [];
  const named = selectors.map((selector) => ({ ...selector, name: SELECTOR_NAMES[selector.kind] }));
  const policies = [
    { name: `Best fixed: ${bestFixed.name}`, score: bestFixed },
    ...(vote ? [{ name: "Vote of the budgets", score: vote }] : []),
    ...named,
    { name: "Oracle", score: oracle },
  ];
  return [
    table<PolicyRow>("Selectors", policies, [
      ["Choice of budget", ({ name }) => name],
      ["Score", ({ score }) => formatScore(score.accuracy)],
      ["Gain", ({ score, gain }) => formatSigned(gain ?? score.accuracy - bestFixed.accuracy, 2)],
      ["95% interval", ({ gainInterval }) => formatInterval(gainInterval)],
      ["Frames", ({ score }) => formatScore(score.frames, 1)],
      ["Mpixels", ({ score }) => formatCost(score.cost)],
      ["Reads", ({ probes }) => probes?.join(", ") || undefined],
    ]),
    ...named.map(({ name, groups }) =>
      table<FeatureGroup>(`Points lost, by feature group: ${name.toLowerCase()}`, groups, [
        [name, (group) => (group.needsTruth ? `${group.name} (needs the truth)` : group.name)],
        ["Features", ({ features }) => formatCount(features)],
        ["Importance", ({ importance }) => formatScore(importance)],
        ["Ablation", ({ ablation }) => formatScore(ablation)],
      ]),
    ),
  ];
}

export function signatureTable({ signatures }: CaseTable): TextTable {
  return table("Signatures", signatures, [
    ["Signature", ({ name, rule }) => `${name}. ${rule}`],
    ["Items", ({ matching }) => formatCount(matching)],
    ["Shown", ({ shown }) => formatCount(shown)],
  ]);
}
