/** Requests that differ in how many units they hold: the frames of one clip, or clips of one length. */
export interface Series {
  count(units: number): Promise<number>;
  few: number;
  more: number;
  /** How many fewer tokens a valid unit may cost than the measured units, due to rounding or a shorter timestamp. */
  slack: number;
  /** Units may be counted in pairs, with an odd one padded. */
  mayPair: boolean;
}

export type Growth =
  | { kind: "steady" }
  /** The server takes about this many units, and ignores the rest. */
  | { kind: "capped"; kept: number }
  /** The count falls short, but still moves with each unit, as when frames shrink to share a budget. */
  | { kind: "slowed" }
  /** Even short clips cost the same, as when each is resampled to a fixed length. */
  | { kind: "flat" };

export async function costOfUnit({ count, few, more }: Series): Promise<number> {
  return ((await count(more)) - (await count(few))) / (more - few);
}

/**
 * How the count grows up to `units`. A shortfall alone proves no loss. The proof is that smaller requests cost exactly
 * the same, and they are sent only after a shortfall.
 */
export async function growthUpTo(series: Series, units: number): Promise<Growth> {
  const { count, few, more, slack, mayPair } = series;
  const each = await costOfUnit(series);
  if (each <= 0 && mayPair) return { kind: "flat" };
  const actual = await count(units);
  const shortfall = (await count(more)) + (units - more) * each - actual;
  if (each > 0 && shortfall <= each / 2) return { kind: "steady" };

  const kept = each > 0 ? Math.max(few, Math.round(units - shortfall / each)) : few;
  const fewer = units - (mayPair && units % 2 === 0 ? 2 : 1);
  const halfway = Math.min(fewer, Math.floor((kept + units) / 2));
  if ((await count(fewer)) === actual && (await count(halfway)) === actual) return { kind: "capped", kept };
  return each > 0 && shortfall <= (units - more) * slack ? { kind: "steady" } : { kind: "slowed" };
}
