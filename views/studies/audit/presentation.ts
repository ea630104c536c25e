// What an audit found, in sentences.

import { at } from "../../../core/base/collections.ts";
import { counted, formatInterval, formatScore, formatSigned, subjectOf } from "../../../core/base/wording.ts";
import type {
  Audit,
  AuditCase,
  CaseTrial,
  CurveCheck,
  CurveFall,
  Interval,
  Provenance,
  Replication,
  RiskFactor,
  RiskFactors,
  Selector,
  SelectorKind,
  Selectors,
} from "../../../protos/types.ts";

export const SELECTOR_NAMES: Record<SelectorKind, string> = {
  upfront: "Before any call",
  probing: "After cheap calls",
  "upper-bound": "With the true answer",
};

export function auditBasis({ provenance, items, videos, conditions }: Audit): string {
  const size = `${counted(items, "item")} on ${counted(videos, "video")}`;
  return [provenance.evaluation, provenance.dataset, size, conditions.join(", ")].filter(Boolean).join(" · ");
}

function points(change: number, interval: Interval | undefined): string {
  return `${formatSigned(change, 1)} points${interval ? ` (${formatInterval(interval)})` : ""}`;
}

export function callsForRerun({ curve }: Audit): boolean {
  return curve.falls.some(({ anomalous }) => anomalous);
}

export function describeCurve({ falls, whyNot }: CurveCheck): string[] {
  if (whyNot) return [`The curve was not checked. ${whyNot}`];
  return falls.length > 0 ? falls.map(describeFall) : ["No drop in the curve is more than noise."];
}

function describeFall({ from, to, change, interval, otherRuns, otherChange, anomalous }: CurveFall): string {
  const fall = `The curve falls from ${from} to ${to}: ${points(change, interval)}.`;
  if (otherChange === undefined) return `${fall} No other run of this model has both, to check it against.`;
  const others = `In the model's ${counted(otherRuns, "other run")} that step is ${formatSigned(otherChange, 1)}`;
  return anomalous
    ? `${fall} ${others}, so this drop is suspect. Rerun it before you rely on it.`
    : `${fall} ${others}, so this run does not stand out.`;
}

export function describeReplication(replication: Replication): string[] {
  const { first, second, items, videos, differences, fresh, figures, agreements, conditions } = replication;
  const nameOf = (run: Provenance): string => run.evaluation ?? (run.files.join(", ") || subjectOf(run));
  const headroom = at(figures, 0);
  const moved = conditions.filter(({ accuracy }) => accuracy.differs).map(({ accuracy }) => accuracy.name);
  const share = (name: string): string | undefined => {
    const found = agreements.find((own) => own.name === name);
    return (
      found && `${name === "confused" ? "confusion" : "the whole trajectory"} for ${formatScore(found.agreement, 1)}%`
    );
  };
  const noise = headroom.differs ? "which is more than noise" : "which noise can explain";
  return [
    `${nameOf(first)} first and ${nameOf(second)} second, on the ${counted(items, "item")} of ` +
      `${counted(videos, "video")} that both have.${fresh ? " They share no stored reply." : ""}` +
      (differences.length > 0 ? ` What differs: ${differences.join("; ")}.` : ""),
    `Headroom changes by ${points(headroom.difference, headroom.interval)}, ` +
      `${headroom.interval ? noise : "on too few videos to tell it from noise"}.` +
      (moved.length > 0 ? ` The score under ${moved.join(", ")} does not replicate.` : ""),
    `The runs agree on ${[share("trajectory"), share("confused")].filter(Boolean).join(" and on ")} of the items.`,
  ];
}

export function describeRisk({ factors, confused, untested, whyNot }: RiskFactors): string[] {
  if (whyNot) return [`No feature was tested. ${whyNot}`];
  const found = factors
    .filter(({ finding }) => finding !== "none")
    .sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta));
  const nothing =
    `No finding: none of the ${counted(factors.length, "feature")} sets the ${counted(confused, "confused item")} ` +
    "apart, at a false discovery rate of 5%. The intervals say how large an effect could still hide.";
  return [
    ...(found.length > 0 ? found.map(describeFactor) : [nothing]),
    ...(untested.length > 0 ? [`Not tested, being unknown or the same for all items: ${untested.join(", ")}.`] : []),
  ];
}

function describeFactor({ feature, delta, finding, correlatedWith }: RiskFactor): string {
  const effect = `Confused items are ${delta > 0 ? "higher" : "lower"} in ${feature} (δ = ${formatSigned(delta, 2)})`;
  if (finding === "independent") return `${effect}, also with the other features held fixed.`;
  return `${effect}, but that cannot be told apart from ${correlatedWith.join(", ") || "the other features"}.`;
}

export function describeSelectors({ selectors, bestFixed, vote, whyNot }: Selectors): string[] {
  if (whyNot || !bestFixed) return [`No selector was trained. ${whyNot}`];
  const result = ({ gain, gainInterval, score }: Selector): string =>
    `${points(gain, gainInterval)}${bestFixed.cost > 0 ? `, at ${formatScore((100 * score.cost) / bestFixed.cost, 0)}% of its cost` : ""}`;
  const winners = selectors.filter(({ kind, gainInterval }) => kind !== "upper-bound" && gainInterval.low > 0);
  const wins = winners.map(
    (own) =>
      `${SELECTOR_NAMES[own.kind]}, a selector beats ${bestFixed.name}, the best fixed condition${own.kind === "probing" ? ", and a vote of the budgets" : ""}: ${result(own)}.`,
  );
  return [
    ...(wins.length > 0
      ? wins
      : [
          `No selector that could be deployed beats ${bestFixed.name}, the best fixed condition${vote ? ", by more than a vote of the budgets does" : ""}.`,
        ]),
    ...selectors
      .filter(({ kind }) => kind === "upper-bound")
      .map((own) => `With the true answer the gain is ${points(own.gain, own.gainInterval)}: only an upper bound.`),
  ];
}

/** Such as "16f: B, correct". */
export function describeTrial({ condition, choice, outcome, score }: CaseTrial): string {
  const result = outcome === "scored" ? `scored ${formatScore(100 * score, 0)}` : outcome;
  return `${condition}: ${choice ? `${choice}, ` : ""}${result}`;
}

export function caseFacts({ item, clip, task, truth }: AuditCase): string {
  return [item, clip, task, truth && `truth: ${truth}`].filter(Boolean).join(" · ");
}
