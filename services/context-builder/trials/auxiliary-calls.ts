// What a build waits for from other checkpoints: the check of its judge, and its captions.

import type { Transaction } from "kysely";
import { type Notifier, poll } from "../../../platform/base/poll.ts";
import type { Timing } from "../../../platform/base/timing.ts";
import type { EventHandlers } from "../../../platform/bus/delivery.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import type { EvaluationRequested } from "../../../protos/types.ts";
import type { BuilderStore, BuilderTables } from "../tables.ts";

export interface Waiter {
  notifier: Notifier;
  signal: AbortSignal;
  timing: Timing;
  commit(work: () => unknown): Promise<void>;
}

export interface RunningBuild extends Waiter {
  store: BuilderStore;
  request: EvaluationRequested;
  /** Under the build's lease. Throws once the revision has ended. */
  commit(work: (db: Transaction<BuilderTables>, publish: Publish) => unknown): Promise<void>;
}

/** Polls after each event until `find` succeeds. A periodic empty commit checks that the build is still running. */
export async function waitFor<T>(
  { notifier, signal, commit, timing }: Waiter,
  find: () => Promise<T | undefined>,
): Promise<T> {
  let checkedAt = 0;
  for await (const elapsed of poll(timing.pollMs, signal, notifier)) {
    const found = await find();
    if (found !== undefined) return found;
    if (elapsed - checkedAt < timing.pollMs) continue;
    await commit(() => undefined);
    checkedAt = elapsed;
  }
  throw signal.reason;
}

/** No trial is sent before the judge passes its check, so a judge that cannot grade wastes no model time. */
export async function awaitJudge(build: RunningBuild): Promise<void> {
  const { judge, evaluation } = build.request;
  if (!judge) return;
  const passed = build.store.db
    .selectFrom("passedJudges")
    .select("revision")
    .where((row) => row.and({ evaluation: evaluation.id, revision: evaluation.revision }));
  await waitFor(build, () => passed.executeTakeFirst());
}

export function recordPassedJudge({ db }: BuilderStore): EventHandlers["judge.passed"] {
  return async ({ evaluation: { id, revision } }) => {
    await db
      .insertInto("passedJudges")
      .values({ evaluation: id, revision })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  };
}
