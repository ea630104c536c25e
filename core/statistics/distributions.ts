import jStat from "jstat";

export function normalCdf(z: number): number {
  return jStat.normal.cdf(z, 0, 1);
}

export function normalQuantile(probability: number): number {
  return jStat.normal.inv(probability, 0, 1);
}

export function studentCdf(t: number, freedom: number): number {
  return jStat.studentt.cdf(t, freedom);
}

export function studentQuantile(probability: number, freedom: number): number {
  return jStat.studentt.inv(probability, freedom);
}

/** The chance that two random sets of these sizes, out of `total` things, have exactly `common` in common. */
export function hypergeometric(common: number, total: number, first: number, second: number): number {
  if (common > Math.min(first, second) || common < first + second - total) return 0;
  const ways = jStat.combinationln;
  return Math.exp(ways(first, common) + ways(total - first, second - common) - ways(total, second));
}
