import { at } from "../base/collections.ts";

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: number[]): number {
  return sum(values) / values.length;
}

/** Divides by the number of values, not by one less. */
export function variance(values: number[]): number {
  const centre = mean(values);
  return mean(values.map((value) => (value - centre) ** 2));
}

/** The least of the values that has at least this share of them at or below it. */
export function quantile(values: number[], share: number): number {
  return at(Float64Array.from(values).sort(), Math.max(0, Math.ceil(share * values.length) - 1));
}
