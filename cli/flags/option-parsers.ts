import { InvalidArgumentError } from "commander";
import type { Price } from "../../protos/types.ts";

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = /^-?\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function numberBetween(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
  };
}

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new InvalidArgumentError("Give a number above 0.");
}

/** Gathers the values of a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Gathers the NAME=VALUE pairs of a flag that may be repeated. */
export function addPair(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Give NAME=VALUE.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError("Give each name once.");
  return { ...earlier, [name]: value };
}

export function price(text: string): Price {
  const [input, output, cachedInput, ...more] = text
    .split(",")
    .map((part) => (part.trim() ? Number(part) : Number.NaN));
  if (input === undefined || output === undefined || more.length > 0 || !(input + output + (cachedInput ?? 0) >= 0)) {
    throw new InvalidArgumentError("Give the price of input, output and, if it differs, cached input: 2.5,10,1.25.");
  }
  return { input, output, cachedInput };
}
