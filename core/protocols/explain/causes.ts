// The loss at the weak positions, and its three parts.
import type { Cause, CausePart, Choices } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { normalQuantile } from "../../statistics/distributions.ts";
import { intervalAround } from "../../statistics/interval.ts";
import { type JackknifeEstimate, marginOf, type Statistic } from "../../statistics/jackknife.ts";
import { SIGNED } from "../../statistics/pooled.ts";
import { ALONE } from "../position/conditions.ts";
import { type Evidence, estimatorOf, isAboveZero, type Row } from "./rows.ts";
import { conditionsOf, weakPositionsOf } from "./stages.ts";

const [ALONE_COLUMN, PLAIN, POINTED, BLANK] = [0, 1, 2, 3];

const LOSS = difference(ALONE_COLUMN, PLAIN);

const PARTS: Record<Cause, Statistic> = {
  finding: difference(POINTED, PLAIN),
  mixing: difference(BLANK, POINTED),
  reading: difference(ALONE_COLUMN, BLANK),
};

const ALPHA = 0.05 / Object.keys(PARTS).length;
/** A pointer that helps a little everywhere would otherwise be blamed for a loss that it does not cause. */
const LEAST_SHARE = 1 / 5;
const POWER = 0.8;

function difference(better: number, worse: number): Statistic {
  return (means) => at(means, better) - at(means, worse);
}

function plainColumns(row: Row, choices: Choices): string[][] {
  return [[ALONE], weakPositionsOf(row, choices).map(String)];
}

export function estimateLoss(rows: Row[], choices: Choices): JackknifeEstimate | undefined {
  return estimatorOf(rows, (row) => plainColumns(row, choices))(LOSS);
}

/** `growth` is how many times the items would name the clearest part, 4 times in 5. */
export function findCauses({ rows, isBinary }: Evidence, choices: Choices): { causes: CausePart[]; growth: number } {
  const estimate = estimatorOf(rows, (row) => {
    const positions = weakPositionsOf(row, choices);
    const told = (["pointed", "blank"] as const).map((variant) => conditionsOf({ variant, positions }));
    return [...plainColumns(row, choices), ...told];
  });
  const found = (Object.keys(PARTS) as Cause[]).map((cause) => {
    const part = estimate(PARTS[cause]) as JackknifeEstimate;
    const excess = estimate((means) => PARTS[cause](means) - LEAST_SHARE * LOSS(means)) as JackknifeEstimate;
    const needed = marginOf(excess, 1 - ALPHA) + normalQuantile(POWER) * excess.standardError;
    return {
      cause,
      points: part.value,
      interval: intervalAround(part, SIGNED),
      named: isAboveZero(excess, ALPHA, isBinary),
      growth: excess.value > 0 ? (needed / excess.value) ** 2 : Infinity,
    };
  });
  return {
    causes: found.map(({ growth: _growth, ...part }) => part),
    growth: Math.min(...found.map(({ growth }) => growth)),
  };
}
