// What the replies themselves say about a pair, beside their scores.
import type { Provenance, Warning } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import { isUnnamedCheckpoint } from "../base/names.ts";
import { formatScore } from "../base/wording.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { scoreOf } from "../evaluation/tally.ts";
import { UNANSWERED } from "../protocols/common/score-table.ts";
import { mean } from "../statistics/summary.ts";
import type { Pairs } from "./pairing.ts";

/** In points. A larger change in the share of unanswered items could hide a change in accuracy. */
const UNANSWERED_GAP = 5;

const isUnanswered = ({ outcome }: TrialResult): boolean => UNANSWERED.some((kind) => kind === outcome);

export function unansweredWarning({ before, after }: Pairs): Warning | undefined {
  if (!before?.length) return undefined;
  const sides = [before.flat(), after.flat()];
  const shares = (holds: (trial: TrialResult) => boolean): number[] =>
    sides.map((trials) => 100 * mean(trials.map((trial) => Number(holds(trial)))));
  const told = ([from, to]: number[]): string => `from ${formatScore(from, 1)}% to ${formatScore(to, 1)}%`;
  const all = shares(isUnanswered);
  if (Math.abs(at(all, 1) - at(all, 0)) <= UNANSWERED_GAP) return undefined;
  const kinds = UNANSWERED.flatMap((kind) => {
    const own = shares(({ outcome }) => outcome === kind);
    return own.some(Boolean) ? [`${kind} ${told(own)}`] : [];
  });
  return {
    reason: "UNANSWERED_DIFFER",
    message: `The replies without an answer went ${told(all)} (${kinds.join(", ")}).`,
  };
}

export function answeredByBoth({ before = [], after }: Pairs): Pairs {
  const isAnswered = (_: unknown, index: number): boolean =>
    ![...at(before, index), ...at(after, index)].some(isUnanswered);
  return { before: before.filter(isAnswered), after: after.filter(isAnswered) };
}

/**
 * Two checkpoints that agree on every trial may be one server under two names. This blocks a pass if what the server
 * reports about itself is also the same.
 */
export function sameAnswers(
  { before, after }: Pairs,
  baseline: Provenance | undefined,
  candidate: Provenance,
): { warning: Warning; blocks: boolean } | undefined {
  if (!before?.length || !baseline?.checkpoint || !candidate.checkpoint) return undefined;
  if (baseline.checkpoint === candidate.checkpoint && baseline.model === candidate.model) return undefined;
  const others = before.flat();
  const isSame = (trial: TrialResult, index: number): boolean => {
    const other = at(others, index);
    return trial.outcome === other.outcome && trial.choice === other.choice && scoreOf(trial) === scoreOf(other);
  };
  if (!after.flat().every(isSame)) return undefined;
  const found = `"${candidate.checkpoint}" answers every trial exactly as "${baseline.checkpoint}" did`;
  const serves = candidate.server?.serves;
  // An unnamed checkpoint makes no claim that the weights are new.
  const blocks =
    serves !== undefined && serves === baseline.server?.serves && !isUnnamedCheckpoint(candidate.checkpoint);
  const doubt = blocks ? `, and its server names the same weights, "${serves}"` : "";
  return {
    warning: { reason: "SAME_ANSWERS", message: `${found}${doubt}. Check that the new weights were loaded.` },
    blocks,
  };
}
