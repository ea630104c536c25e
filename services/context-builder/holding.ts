// Holds back what follows a gate's early look, so that a failing model is paid for that third and not one call more.
import { earlyItems, listItems } from "../../core/gate/early-look.ts";
import type { Plan, TrialGroup } from "../../core/plan.ts";
import { pause } from "../../platform/waiting.ts";
import type { EvaluationContinued, EvaluationRequested, EvaluationRevision } from "../../protos/types.ts";
import type { BuilderStore } from "./tables.ts";

/** The job's bell would not do: captions may be waiting on it, and another replica may take the event. */
const POLL_MS = 100;

export const HOLDING_MIGRATION = ["alter table builds add released boolean not null default false"];

/** The groups with the look's trials first, and the index of the first that must wait for its outcome. */
export function holdBack(
  plan: Plan,
  groups: TrialGroup[],
  { awaitsLook }: EvaluationRequested,
): { groups: TrialGroup[]; firstHeld?: number } {
  if (!awaitsLook) return { groups };
  const early = new Set(earlyItems(listItems(plan)).map(({ item }) => item));
  const part = (isEarly: boolean): TrialGroup[] =>
    groups
      .map((group) => ({ ...group, trials: group.trials.filter(({ item }) => early.has(item) === isEarly) }))
      .filter(({ trials }) => trials.length > 0);
  const first = part(true);
  return { groups: [...first, ...part(false)], firstHeld: first.length };
}

/** Makes the groups from `firstHeld` on wait for one release, whoever asks: the build, or its captions. */
export function holdAt(firstHeld: number | undefined, release: () => Promise<void>): (group: number) => Promise<void> {
  let released: Promise<void> | undefined;
  return async (group) => {
    if (firstHeld === undefined || group < firstHeld) return;
    released ??= release();
    await released;
  };
}

/** Also returns once the revision has ended, which the build's next commit finds out. */
export async function awaitRelease(
  { db }: BuilderStore,
  { id, revision }: EvaluationRevision,
  signal: AbortSignal,
): Promise<void> {
  const held = db
    .selectFrom("builds")
    .select("evaluation")
    .where((row) => row.and({ evaluation: id, revision, released: false }))
    .where("request", "is not", null);
  while (await held.executeTakeFirst()) {
    signal.throwIfAborted();
    await pause(POLL_MS, signal);
  }
}

/** The look follows answers to this service's calls, so the build's row is there. */
export async function recordRelease({ db }: BuilderStore, { evaluation }: EvaluationContinued): Promise<void> {
  await db.updateTable("builds").set({ released: true }).where("evaluation", "=", evaluation.id).execute();
}
