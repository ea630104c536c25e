// A build's model calls. Each is recorded with its answer, so that a build which starts over only reads them.
import { sql } from "kysely";
import { at, groupBy, paginate } from "../../../core/base/collections.ts";
import { digestOf } from "../../../core/base/digest.ts";
import { auxiliaryOf } from "../../../core/evaluation/model-roles.ts";
import { auxiliaryGeneration } from "../../../core/scoring/open-ended/judge.ts";
import { Loss } from "../../../core/studies/probes/building/funnel.ts";
import type { BuildRole, Prompt } from "../../../core/studies/probes/building/questions.ts";
import type { ReadAnswer } from "../../../core/studies/probes/building/replies.ts";
import { type Publish, ROWS_PER_INSERT } from "../../../platform/bus/store.ts";
import { anyOf } from "../../../platform/database/database.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { Answer, Call, Clip } from "../../../protos/types.ts";
import { type Waiter, waitFor } from "../trials/auxiliary-calls.ts";
import type { BuildRow } from "./builds.ts";
import type { ProbeDb } from "./tables.ts";

/** A batch goes to one replica, a call at a time. */
const CALLS_PER_BATCH = 8;

export interface RunningProbeBuild extends Waiter {
  db: ProbeDb;
  row: BuildRow;
  /** Under the build's lease. Throws once the revision has ended. */
  commit(work: (db: ProbeDb, publish: Publish) => unknown): Promise<void>;
}

interface DueCall extends Prompt {
  id: string;
  attempt: number;
}

export async function ask<T>(
  build: RunningProbeBuild,
  role: BuildRole,
  prompts: Prompt[],
  read: ReadAnswer<T>,
): Promise<(T | Loss)[]> {
  const { db, row } = build;
  const ids = prompts.map(({ shown, text }) => digestOf([role, shown?.frames.map(({ hash }) => hash), text]));
  const distinct = new Map(prompts.map((prompt, index) => [at(ids, index), prompt]));
  const pages = paginate(distinct.keys(), ROWS_PER_INSERT);
  const recorded = (page: string[]) =>
    db.selectFrom("probeCalls").selectAll().where("build", "=", row.id).where("id", "=", anyOf(page)).execute();

  for (const page of pages) {
    const known = new Map((await recorded(page)).map((call) => [call.id, call]));
    const due = page.flatMap((id): DueCall[] => {
      const { revision = 0, attempt = 0, answer } = known.get(id) ?? {};
      if (revision === row.revision || (answer && !(read(answer) instanceof Loss))) return [];
      // The gateway has cached the unreadable reply, and calls the model again only for a new attempt number.
      return [{ ...(distinct.get(id) as Prompt), id, attempt: attempt + (answer?.reply ? 1 : 0) }];
    });
    if (due.length > 0) await build.commit((db, publish) => send(db, publish, row, role, due));
  }

  const open = db
    .selectFrom("probeCalls")
    .select("id")
    .where((call) => call.and({ build: row.id, revision: row.revision }))
    .where("answer", "is", null);
  const results = new Map<string, T | Loss>();
  for (const page of pages) {
    await waitFor(build, async () =>
      (await open.where("id", "=", anyOf(page)).limit(1).executeTakeFirst()) ? undefined : true,
    );
    const answered = await recorded(page);
    // Throws if a later revision has begun, which may have emptied an answer.
    await build.commit(() => undefined);
    for (const { id, answer } of answered) results.set(id, read(answer as Answer));
  }
  return ids.map((id) => results.get(id) as T | Loss);
}

async function send(db: ProbeDb, publish: Publish, row: BuildRow, role: BuildRole, due: DueCall[]): Promise<void> {
  const { team, id, revision, crew, settings } = row;
  await db
    .insertInto("probeCalls")
    .values(due.map((call) => ({ build: id, id: call.id, revision, attempt: call.attempt })))
    .onConflict((conflict) =>
      conflict.columns(["build", "id"]).doUpdateSet({ revision, attempt: sql`excluded.attempt`, answer: null }),
    )
    .execute();
  const batches = [...groupBy(due, ({ group, attempt }) => `${attempt} ${group}`).values()]
    .flatMap((alike) => paginate(alike, CALLS_PER_BATCH))
    .flatMap((batch) => paginate(batch, EVENT_PAGE_BYTES, eventBytes));
  const { batches: sent } = await db
    .updateTable("probeBuilds")
    .set((build) => ({ batches: build("batches", "+", batches.length) }))
    .where("id", "=", id)
    .returning("batches")
    .executeTakeFirstOrThrow();
  batches.forEach((batch, index) => {
    const clips: Clip[] = [];
    const calls = batch.map(
      ({ id, shown, text }): Call => ({
        id,
        messages: [{ role: "user", parts: [...(shown ? [{ clip: clips.push(shown) - 1 }] : []), { text }] }],
      }),
    );
    publish("calls.requested", {
      evaluation: auxiliaryOf({ team, id, revision }, role),
      number: sent - batches.length + index,
      target: crew[role].target,
      recipient: "context-builder",
      generation: auxiliaryGeneration(settings.maxTokens, at(batch, 0).attempt),
      clips,
      calls,
      texts: [],
    });
  });
}
