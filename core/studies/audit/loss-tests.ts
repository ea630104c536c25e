// One-sided tests that a group of items loses more than the others. The clip is the unit in both.
import { at, groupBy, range } from "../../base/collections.ts";
import { normalCdf } from "../../statistics/distributions.ts";
import type { Random } from "../../statistics/random.ts";
import { tailShare } from "../../statistics/sign-flips.ts";
import { mean, sum } from "../../statistics/summary.ts";

export interface ItemLoss {
  item: string;
  clip: string;
  /** From −1 to 1. */
  loss: number;
}

/** Enough for one of 500 backgrounds to stay significant after correction. */
const DRAWS = 100_000;
/** The sum of this many clips is as good as normal. */
const MANY_CLIPS = 40;
const ROUNDING = 1e-9;

/** The score test with a variance by clip. For large groups, which may share a clip with other groups. */
export function testByClip<Row extends ItemLoss>(rows: Row[]): (members: Row[]) => number {
  const usual = mean(rows.map(({ loss }) => loss));
  const clips = [...groupBy(rows, ({ clip }) => clip).values()];
  return (members) => {
    const [own, share] = [new Set(members), members.length / rows.length];
    const scores = clips.map((items) => sum(items.map((row) => (Number(own.has(row)) - share) * (row.loss - usual))));
    return upperTail(sum(scores), Math.hypot(...scores));
  };
}

/** Compares the group's clips with as many drawn at random, each less the mean of its stratum. For small groups. */
export function testAmongClips<Row extends ItemLoss>(
  rows: Row[],
  stratumOf: (row: Row) => string | undefined,
  random: Random,
): (members: Row[]) => number {
  const residuals = new Map<string, number>();
  for (const stratum of groupBy(rows, stratumOf).values()) {
    const clips = [...groupBy(stratum, ({ clip }) => clip)];
    const losses = clips.map(([, items]) => mean(items.map(({ loss }) => loss)));
    const usual = mean(losses);
    for (const [index, [clip]] of clips.entries()) residuals.set(clip, at(losses, index) - usual);
  }
  const all = [...residuals.values()];
  const meanSquare = mean(all.map((residual) => residual ** 2));
  // Entry n is for n + 1 clips, and adds one draw to each sum of the entry before it.
  const tails: ((total: number) => number)[] = [];
  let sums = range(DRAWS).map(() => 0);
  return (members) => {
    const clips = [...new Set(members.map(({ clip }) => clip))];
    const total = sum(clips.map((clip) => residuals.get(clip) as number));
    if (clips.length >= MANY_CLIPS) return upperTail(total, Math.sqrt(clips.length * meanSquare));
    while (tails.length < clips.length) {
      sums = sums.map((drawn) => drawn + at(all, random.below(all.length)));
      tails.push(tailShare(sums));
    }
    return Math.max(1 / DRAWS, at(tails, clips.length - 1)(total));
  };
}

function upperTail(total: number, spread: number): number {
  return spread < ROUNDING ? 1 : 1 - normalCdf(total / spread);
}
