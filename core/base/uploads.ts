/** The most digests in one request that asks which files the server lacks. */
export const DIGESTS_PER_QUESTION = 10_000;

export function isSha256(text: string): boolean {
  return /^[0-9a-f]{64}$/.test(text);
}
