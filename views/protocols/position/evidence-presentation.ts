// The wording of the evidence, shared by the page and the terminal.

import { formatInterval, formatScore } from "../../../core/base/wording.ts";
import { describeDip } from "../../../core/protocols/position/evidence/summary.ts";
import type {
  BiasVerdict,
  Interval,
  NoiseLevel,
  Obstacle,
  PositionEvidence,
  PositionReport,
  TaskFinding,
} from "../../../protos/types.ts";

export const VERDICT_NAMES: Record<BiasVerdict, string> = {
  biased: "Biased",
  "not-detected": "No bias detected",
  uninformative: "Uninformative",
  "insufficient-data": "Insufficient data",
};

const OBSTACLE_NAMES: Record<Obstacle, string> = {
  "at-chance": "at chance",
  unanswered: "too few answers",
  "near-zero": "scores near zero",
  unchanging: "scores never change",
  "only-totals": "only totals",
  "too-few-clips": "too few clips",
  "too-few-positions": "too few positions",
};

export function describeTask({ verdict, obstacle }: TaskFinding): string {
  return obstacle ? `${VERDICT_NAMES[verdict]}: ${OBSTACLE_NAMES[obstacle]}` : VERDICT_NAMES[verdict];
}

/** The note beside each metric that has evidence of its own. */
export function figureNotes({ sMeta, pMean, noiseFloor }: PositionEvidence): Record<string, string | undefined> {
  const interval = (own: Interval | undefined): string | undefined => own && `95%: ${formatInterval(own)}`;
  const noise = (level: NoiseLevel | undefined): string | undefined =>
    level && `noise: ${formatScore(level.median, 1)}, up to ${formatScore(level.high, 1)}`;
  return {
    sMeta: interval(sMeta),
    pMean: interval(pMean),
    pRan: noise(noiseFloor?.pRan),
    pVar: noise(noiseFloor?.pVar),
  };
}

/** How far to trust the name that the paper's rule gives the curve. */
export function patternCaveat({ pattern, evidence: { verdict, patternHolds } }: PositionReport): string {
  if (patternHolds === undefined) {
    return verdict === "uninformative"
      ? "That says nothing about this model."
      : "On a few hundred items or fewer, noise alone often draws a pattern.";
  }
  const holds = `The name holds in ${formatScore(patternHolds, 0)}% of resamples of the clips`;
  if (verdict === "not-detected" && pattern !== "stable") return `${holds}, but the curve cannot be told from noise.`;
  if (verdict === "biased" && pattern === "stable") return `${holds}, but the test finds that position matters.`;
  return `${holds}.`;
}

export function describeMissed({ detectableDip }: PositionEvidence): string | undefined {
  if (!detectableDip) return undefined;
  const dip = describeDip(detectableDip);
  return dip
    ? `4 times in 5, this run would have found ${dip}.`
    : "This run is too small to find a dip of any depth reliably.";
}
