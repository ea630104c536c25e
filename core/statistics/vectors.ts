import { mean } from "./summary.ts";

export function dot(a: number[], b: number[]): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += (a[index] as number) * (b[index] as number);
  return total;
}

export function centred(values: number[]): number[] {
  const centre = mean(values);
  return values.map((value) => value - centre);
}
