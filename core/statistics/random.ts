import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import { at } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";

export interface Random {
  /** In [0, 1). */
  next(): number;
  /** A whole number in [0, count). */
  below(count: number): number;
  /** From the standard normal distribution. */
  normal(): number;
  shuffled<T>(values: readonly T[]): T[];
}

/** Each list of labels has its own stream, so that one draw never shifts another. */
export function seededRandom(...labels: (string | number)[]): Random {
  const bytes = Buffer.from(digestOf(labels), "hex");
  const generator = xoroshiro128plusFromState([0, 4, 8, 12].map((offset) => bytes.readInt32LE(offset)));
  const below = (count: number): number => uniformInt(generator, 0, count - 1);
  const next = (): number => uniformFloat64(generator);
  return {
    next,
    below,
    normal: () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next()),
    shuffled<T>(values: readonly T[]): T[] {
      const result = [...values];
      for (let last = result.length - 1; last > 0; last--) {
        const pick = below(last + 1);
        [result[last], result[pick]] = [at(result, pick), at(result, last)];
      }
      return result;
    },
  };
}
