import { at, groupBy } from "../../base/collections.ts";
import { FramegaugeError } from "../../base/errors.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { isClearlyBetter, tallyTrials } from "../../evaluation/tally.ts";
import type { SubsetItem } from "../common/protocol.ts";
import { ALONE, inOrder } from "./conditions.ts";

/** The items that are right alone and wrong in context, each by its trial at the position where most items fail. */
export function failuresInContext(results: TrialResult[]): SubsetItem[] {
  const conditions = inOrder(results.map(({ condition }) => condition));
  if (conditions[0] !== ALONE || conditions.length < 2) {
    const message = "The probe alone and a position are needed to tell which items fail in context.";
    throw new FramegaugeError("precondition", "NO_SUBSET", message);
  }
  const failures = tallyTrials(results, conditions)
    .items.map((trials) => trials.filter((trial) => isClearlyBetter(at(trials, 0), trial)))
    .filter(({ length }) => length > 0);
  const byPosition = groupBy(failures.flat(), ({ condition }) => condition);
  const countAt = ({ condition }: TrialResult): number => byPosition.get(condition)?.length ?? 0;
  return failures.map((wrong) => {
    const trial = wrong.reduce((worst, other) => (countAt(other) > countAt(worst) ? other : worst));
    const cells = {
      position: Number(trial.condition),
      wrong_positions: wrong.map(({ condition }) => Number(condition)),
      frame_times: trial.frameTimes,
    };
    return { ...trial, cells };
  });
}
