import type { Warning } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { counted, printable, quote, someOf } from "../../base/wording.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import type { ReadTrial } from "./set.ts";

interface Distinct {
  trials: ReadTrial[];
  /** The result of each row beyond a trial's first. */
  duplicates: TrialResult[];
  warnings: Warning[];
}

/** Keeps each trial once. Sharded and resumed runs repeat rows, and the rest of such a run is still worth reading. */
export function distinctTrials(trials: ReadTrial[]): Distinct {
  const groups = [...groupBy(trials, ({ result }) => `${result.condition} ${result.item}`).values()];
  const repeated = groups.filter((group) => group.length > 1);
  const duplicates = repeated.flatMap((group) => group.slice(1).map(({ result }) => result));
  const message =
    `Given more than once: ${counted(repeated.length, "trial")}, namely ${someOf(repeated.map(nameOf))}. ` +
    "Each counts once, and has failed if its rows disagree.";
  return {
    trials: groups.map(settled),
    duplicates,
    warnings: repeated.length > 0 ? [{ reason: "TRIALS_REPEATED", message }] : [],
  };
}

/**
 * A reply replaces a failure, as after a retry. Two different replies make the trial fail, since either could be right.
 */
function settled(group: ReadTrial[]): ReadTrial {
  const [first = at(group, 0), ...others] = group.filter(({ result }) => result.outcome !== "failed");
  const { score, choice, ...trial } = first.result;
  if (others.every(({ result }) => result.score === score && result.choice === choice)) return first;
  return { ...first, result: { ...trial, outcome: "failed", failure: "Its rows give different results." } };
}

function nameOf(group: ReadTrial[]): string {
  const { result, row } = at(group, 1);
  return `${quote(result.item)} at ${result.condition} (${printable(row.file)}, row ${row.number})`;
}
