// New weights at an old path keep the old name, so only their replies reveal the change.

import { range } from "../../../core/base/collections.ts";
import { withoutReasoning } from "../../../core/evaluation/plain-text.ts";
import { readReply } from "../../../core/scoring/answers/choice.ts";
import type { Reply, TokenFloor } from "../../../protos/types.ts";

/** If this many replies all match, no more calls are repeated. */
const FIRST_ROUND = 8;
const LEAST_CHANGED = 3;
const LEAST_SHARE_CHANGED = 0.2;
const OPTIONS = range(10).map((index) => `<option ${index}>`);
/** A long text soon diverges on a server that is not deterministic. */
const WORDS_COMPARED = 3;

export interface StoredCall {
  reply: Reply;
  /** Undefined when the call gets no reply, or its frames are gone. */
  askAgain(): Promise<Reply | undefined>;
}

/**
 * Returns a count such as "5 of 8" when stored calls now get different replies. A call whose reply differs is sent a
 * third time. With noise alone, the second reply is the outlier as often as the stored reply is, so only an excess of
 * stored outliers counts.
 */
export async function recheck(calls: StoredCall[], floor: TokenFloor | undefined): Promise<string | undefined> {
  const agree = (a: Reply, b: Reply): boolean => gistOf(a) === gistOf(b) && sameLength(a, b, floor);
  async function oddOneOut({ reply, askAgain }: StoredCall): Promise<"stored" | "second" | "all" | "none"> {
    const second = await askAgain();
    if (!second || agree(reply, second)) return "none";
    const third = await askAgain();
    if (!third) return "none";
    return agree(second, third) ? "stored" : agree(reply, third) ? "second" : "all";
  }
  const found = await Promise.all(calls.slice(0, FIRST_ROUND).map(oddOneOut));
  if (!found.includes("stored")) return undefined;
  found.push(...(await Promise.all(calls.slice(FIRST_ROUND).map(oddOneOut))));
  const count = (kind: string): number => found.filter((one) => one === kind).length;
  const needed = Math.max(LEAST_CHANGED, LEAST_SHARE_CHANGED * found.length);
  return count("stored") - count("second") >= needed ? `${count("stored")} of ${found.length}` : undefined;
}

function gistOf({ text }: Reply): string {
  const words =
    withoutReasoning(text)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return readReply(text, OPTIONS)?.choice ?? words.slice(0, WORDS_COMPARED).join(" ");
}

/**
 * A different token count for the same request means different processor settings. Preflight has shown where counts can
 * be trusted.
 */
function sameLength(a: Reply, b: Reply, floor: TokenFloor | undefined): boolean {
  if (!floor || !a.promptTokens || !b.promptTokens) return true;
  return (
    a.promptTokens === b.promptTokens ||
    a.promptTokens + (a.cachedTokens ?? 0) === b.promptTokens + (b.cachedTokens ?? 0)
  );
}
