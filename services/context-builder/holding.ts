// Holds back what follows a gate's early look, so that a failing model is paid for that third and not one call more.
import { earlyItems, listItems } from "../../core/gate/early-look.ts";
import type { Plan, TrialGroup } from "../../core/plan.ts";
import type { Job } from "../../platform/work/dispatcher.ts";
import type { EvaluationContinued, EvaluationRequested, EvaluationRevision } from "../../protos/types.ts";
import type { BuilderStore } from "./tables.ts";

/** Another replica may take the event, and then no bell rings here. */
const POLL_MS = 250;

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

/** Also returns once the revision has ended, which the build's next commit finds out. */
export async function awaitRelease(
  { db }: BuilderStore,
  { id, revision }: EvaluationRevision,
  { bell, draining }: Job,
): Promise<void> {
  const held = db
    .selectFrom("builds")
    .select("evaluation")
    .where((row) => row.and({ evaluation: id, revision, released: false }))
    .where("request", "is not", null);
  while (await held.executeTakeFirst()) {
    draining.throwIfAborted();
    await bell.wait(POLL_MS);
  }
}

/** The look follows answers to this service's calls, so the build's row is there. */
export async function recordRelease({ db }: BuilderStore, { evaluation }: EvaluationContinued): Promise<void> {
  await db.updateTable("builds").set({ released: true }).where("evaluation", "=", evaluation.id).execute();
}
