// Holds back the trials after each early look of a gate, so that no model calls are made beyond the verdict.

import { range } from "../../../core/base/collections.ts";
import { itemsByLook, listItems } from "../../../core/comparison/gate/interim.ts";
import type { Plan, TrialGroup } from "../../../core/evaluation/plan.ts";
import { poll } from "../../../platform/base/poll.ts";
import type { Timing } from "../../../platform/base/timing.ts";
import { json } from "../../../platform/database/database.ts";
import type { EvaluationContinued, EvaluationRequested, EvaluationRevision } from "../../../protos/types.ts";
import type { BuilderStore } from "../tables.ts";

/** The groups in the order of the looks, and for each look the index of the first group that must wait for it. */
export function holdBack(
  plan: Plan,
  groups: TrialGroup[],
  { awaitsLook, passEarly }: EvaluationRequested,
): { groups: TrialGroup[]; firstHeld: number[] } {
  if (!awaitsLook) return { groups, firstHeld: [] };
  const looks = itemsByLook(listItems(plan), passEarly).map((items) => new Set(items.map(({ item }) => item)));
  const looksBefore = (item: string): number => looks.filter((seen) => !seen.has(item)).length;
  const stages = range(looks.length + 1).map((stage) =>
    groups
      .map((group) => ({ ...group, trials: group.trials.filter(({ item }) => looksBefore(item) === stage) }))
      .filter(({ trials }) => trials.length > 0),
  );
  return { groups: stages.flat(), firstHeld: looks.map((_, look) => stages.slice(0, look + 1).flat().length) };
}

/** Makes each group wait for the looks before it. The build and its captions share each wait. */
export function holdAt(
  firstHeld: number[],
  release: (looks: number) => Promise<void>,
): (group: number) => Promise<void> {
  const waits: Promise<void>[] = [Promise.resolve()];
  return (group) => {
    const looks = firstHeld.filter((first) => group >= first).length;
    waits[looks] ??= release(looks);
    return waits[looks];
  };
}

/** Also returns once the revision has ended, which the build's next commit finds out. */
export async function awaitRelease(
  { db }: BuilderStore,
  { id, revision }: EvaluationRevision,
  looks: number,
  signal: AbortSignal,
  { watchMs }: Timing,
): Promise<void> {
  const held = db
    .selectFrom("builds")
    .select("evaluation")
    .where((row) => row.and({ evaluation: id, revision }))
    .where("looksTaken", "<", looks)
    .where("request", "is not", null);
  // Polls without the job's notifier: captions may be waiting on it, and another replica may receive the event.
  for await (const _ of poll(watchMs, signal)) if (!(await held.executeTakeFirst())) return;
  signal.throwIfAborted();
}

/** A look, or the end of a stage, comes only after this service's calls are answered, so the build's row exists. */
export async function recordRelease(
  { db }: BuilderStore,
  { evaluation, looksTaken = 1, choices }: EvaluationContinued,
): Promise<void> {
  await db
    .updateTable("builds")
    .set({ looksTaken, choices: choices && json(choices) })
    .where("evaluation", "=", evaluation.id)
    .where("looksTaken", "<", looksTaken)
    .execute();
}
