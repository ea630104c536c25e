// How people write numbers and truth values.

export const TRUTH_WORDS = new Map([
  ["true", true],
  ["yes", true],
  ["false", false],
  ["no", false],
]);

/** What Python, R and people put where there is no number. */
export const NO_NUMBER = /^(nan|n\/?a|none|null)$/i;

/** Thousands, where the decimals that follow, or a space, leave no doubt: `1,200.25`, `1.200,25` and `1 200`. */
const GROUPED = /^[1-9]\d{0,2}(?:(,)\d{3}(?:,\d{3})*\.\d+|(\.)\d{3}(?:\.\d{3})*,\d+|(?:(\s)\d{3})+(?:[.,]\d+)?)$/;

/** `1,500` is 1500 in London and 1.5 in Paris. */
export function isAmbiguousNumber(text: string): boolean {
  return /^[+-]?[1-9]\d{0,2},\d{3}$/.test(text);
}

/** Takes a decimal point or a decimal comma. */
export function decimalIn(written: string): number | undefined {
  const thousandsMark = GROUPED.exec(written)?.slice(1).find(Boolean);
  const text = thousandsMark ? written.replaceAll(thousandsMark, "") : written;
  if (isAmbiguousNumber(written) || !/^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i.test(text)) return undefined;
  const value = Number(text.replace(",", "."));
  return Number.isFinite(value) ? value : undefined;
}
