import type { Transaction, Updateable } from "kysely";
import { paginate } from "../../../core/base/collections.ts";
import { type Publish, ROWS_PER_INSERT } from "../../../platform/bus/store.ts";
import { encode } from "../../../protos/codec.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { Answer, CallsRequested, EvaluationRevision } from "../../../protos/types.ts";
import type { BuilderTables } from "../tables.ts";
import { itemKeysOf } from "./batches.ts";

/** Keeps transactions short, because replies must wait while the embedded database writes these groups. */
const MOST_GROUPS_AT_ONCE = 16;

/** Records a build's progress together with what it publishes. */
export type Commit = (
  progress: Updateable<BuilderTables["builds"]>,
  work: (db: Transaction<BuilderTables>, publish: Publish) => unknown,
) => Promise<void>;

export interface BuiltGroup {
  /** Includes this group. */
  progress: { groupsDone: number; batchesDone: number };
  events: CallsRequested[];
  failed: Answer[];
  announce?(publish: Publish): void;
}

/** Commits groups in order while later groups are built. Groups built during one commit share the next commit. */
export class GroupWriter {
  readonly #evaluation: EvaluationRevision;
  readonly #commit: Commit;
  readonly #waiting: BuiltGroup[] = [];
  #written: Promise<void> = Promise.resolve();

  constructor(evaluation: EvaluationRevision, commit: Commit) {
    this.#evaluation = evaluation;
    this.#commit = commit;
  }

  /** Waits only when the database has fallen behind. After a failed commit no more are made, and this soon throws. */
  async add(group: BuiltGroup): Promise<void> {
    this.#waiting.push(group);
    this.#written = this.#written.then(() => this.#write(this.#waiting.splice(0)));
    this.#written.catch(() => undefined);
    if (this.#waiting.length >= MOST_GROUPS_AT_ONCE) await this.flush();
  }

  flush(): Promise<void> {
    return this.#written;
  }

  async #write(groups: BuiltGroup[]): Promise<void> {
    const last = groups.at(-1);
    if (!last) return;
    const evaluation = this.#evaluation;
    const events = groups.flatMap((group) => group.events);
    const failed = groups.flatMap((group) => group.failed);
    const rows = events.map((event) => ({
      team: evaluation.team,
      evaluation: evaluation.id,
      revision: evaluation.revision,
      number: event.number,
      items: itemKeysOf(event),
      payload: encode("CallsRequested", event),
    }));
    await this.#commit(last.progress, async (db, publish) => {
      for (const page of paginate(rows, ROWS_PER_INSERT)) await db.insertInto("batches").values(page).execute();
      for (const event of events) publish("calls.requested", event);
      for (const answers of paginate(failed, EVENT_PAGE_BYTES, eventBytes)) {
        publish("trials.failed", { evaluation, answers });
      }
      for (const { announce } of groups) announce?.(publish);
    });
  }
}
