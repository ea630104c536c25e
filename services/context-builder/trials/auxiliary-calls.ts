// What a build waits for from other checkpoints: the check of its judge, and its captions.
import type { Transaction } from "kysely";
import type { Doorbell } from "../../../platform/base/waiting.ts";
import type { EventHandlers } from "../../../platform/bus/delivery.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import type { EvaluationRequested } from "../../../protos/types.ts";
import type { BuilderStore, BuilderTables } from "../tables.ts";

const LOOK_MS = 1000;

export interface Waiter {
  bell: Doorbell;
  signal: AbortSignal;
  commit(work: () => unknown): Promise<void>;
}

export interface RunningBuild extends Waiter {
  store: BuilderStore;
  request: EvaluationRequested;
  /** Under the build's lease. Throws once the revision has ended. */
  commit(work: (db: Transaction<BuilderTables>, publish: Publish) => unknown): Promise<void>;
}

/** Looks again after each event, until there is something to find. */
export async function waitFor<T>({ bell, signal, commit }: Waiter, find: () => Promise<T | undefined>): Promise<T> {
  for (let checkedAt = performance.now(); ; await bell.wait(LOOK_MS)) {
    signal.throwIfAborted();
    const found = await find();
    if (found !== undefined) return found;
    if (performance.now() - checkedAt < LOOK_MS) continue;
    await commit(() => undefined);
    checkedAt = performance.now();
  }
}

/** No trial leaves before then, so a judge that cannot grade costs none of the model's time. */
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
