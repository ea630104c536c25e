// How judgements add up to the verdict on a checkpoint.
import type { EntryVerdict, GateVerdict, Judgement, Reference, Verdict } from "../../protos/types.ts";

/** The reason that ends a checkpoint's evaluations when a later checkpoint replaces it. */
export const SUPERSEDED = "SUPERSEDED";

const WORST_FIRST: GateVerdict[] = ["fail", "inconclusive", "pass"];
const AGAINST: Record<Reference, string> = {
  baseline: "the baseline",
  parent: "the parent",
  bounds: "the fixed bounds",
  best: "the best earlier checkpoint",
};

export function isWorse(verdict: GateVerdict, than: GateVerdict): boolean {
  return WORST_FIRST.indexOf(verdict) < WORST_FIRST.indexOf(than);
}

function worstOf(parts: { result?: GateVerdict }[]): GateVerdict | undefined {
  return WORST_FIRST.find((verdict) => parts.some(({ result }) => result === verdict));
}

/** An evaluation that was compared with nothing is inconclusive, not passed. */
export function judgeEntry(judgements: Judgement[]): Pick<EntryVerdict, "result" | "summary" | "judgements"> {
  const worst = worstOf(judgements);
  const told = judgements.filter(({ result }) => result === worst || result === undefined);
  return { result: worst ?? "inconclusive", summary: told.map(describeJudgement).join(" "), judgements };
}

export function describeJudgement({ reference, against, result, summary }: Judgement): string {
  if (result === undefined) return summary;
  return `Against ${AGAINST[reference]}${against ? ` "${against.checkpoint}"` : ""}: ${summary}`;
}

export function judgeCheckpoint(entries: EntryVerdict[]): Pick<Verdict, "state" | "result" | "summary" | "entries"> {
  const result = worstOf(entries);
  const summary = entries
    .filter((entry) => entry.result === result)
    .map((entry) => `${entry.entry}: ${entry.summary}`)
    .join(" ");
  return { state: result ? "decided" : "skipped", result, summary, entries };
}

export const VERDICT_NUMBERS: Record<GateVerdict, number> = { pass: 1, inconclusive: 0, fail: -1 };
