import type { Kysely } from "kysely";
import { messageOf } from "../../../core/base/errors.ts";
import { GATE_FAILED, GATE_PASSED } from "../../../core/comparison/gate/interim.ts";
import { judgeCheckpoint, judgeEntry, SUPERSEDED } from "../../../core/comparison/verdict.ts";
import { json } from "../../../platform/database/database.ts";
import type { Lease } from "../../../platform/database/leases.ts";
import type { Job, Worker } from "../../../platform/jobs/dispatcher.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { EntryVerdict, SuiteEntry, Verdict } from "../../../protos/types.ts";
import { type CheckpointRow, findCheckpoint } from "../models/checkpoints.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "../tables.ts";
import { announceVerdict } from "../webhooks/deliveries.ts";
import { type Finish, withExplanation } from "./explaining.ts";
import { judgeInSuite, ReferenceRunning } from "./judging.ts";
import { evaluationsOf, notDue, type VerdictRow } from "./verdicts.ts";

const VERDICTS_AT_ONCE = 4;

/** A pending verdict, with what it is about. */
interface Case {
  row: VerdictRow;
  checkpoint: CheckpointRow;
  evaluations: EvaluationRow[];
}

/** Decides each verdict once its evaluations, and the evaluations that they are compared with, have ended. */
export function verdictWorker(store: ApiStore, { peers, log }: Platform): Worker {
  return {
    name: "verdict",
    capacity: VERDICTS_AT_ONCE,
    async pending() {
      const rows = await store.db
        .selectFrom("verdicts")
        .select("id")
        .where("pending", "=", true)
        .where(({ not, exists, selectFrom }) => {
          const unfinished = selectFrom("evaluations").select("evaluations.id").where("reportReady", "=", false);
          return not(
            exists(
              unfinished.where((row) =>
                row.or([row("verdict", "=", row.ref("verdicts.id")), row("awaits", "=", row.ref("evaluations.id"))]),
              ),
            ),
          );
        })
        .execute();
      return rows.map(({ id }) => id);
    },
    async run(job) {
      const open = await openCase(store.db, job.id);
      const verdict = open && (await decide(store, peers, open, job));
      if (verdict)
        log.info({ model: verdict.model, checkpoint: verdict.checkpoint, result: verdict.result }, "decided a verdict");
    },
    async onFault(id, error, fatal) {
      const open = fatal && (await openCase(store.db, id));
      if (!open) return;
      const undecided = { result: "inconclusive", summary: `It could not be judged: ${messageOf(error)}` } as const;
      await record(
        store,
        open,
        open.evaluations.map((evaluation) => async () => ({ ...entryOf(evaluation), ...undecided })),
      );
    },
  };
}

async function openCase(db: Kysely<ApiTables>, id: string): Promise<Case | undefined> {
  const row = await db.selectFrom("verdicts").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
  const evaluations = await evaluationsOf(db, row);
  if (!row.pending || evaluations.some(({ reportReady }) => !reportReady)) return undefined;
  return { row, evaluations, checkpoint: await findCheckpoint(db, row.team, row.model, row.checkpoint) };
}

async function decide(store: ApiStore, peers: Peers, open: Case, job: Job): Promise<Verdict | undefined> {
  const caller = { team: open.row.team, signal: job.draining };
  const entries: EntryVerdict[] = [];
  try {
    for (const entry of open.row.suite.entries) entries.push(await decideEntry(store.db, peers, open, entry, caller));
  } catch (error) {
    if (!(error instanceof ReferenceRunning)) throw error;
    await store.db.updateTable("verdicts").set({ awaits: error.evaluation }).where("id", "=", job.id).execute();
    return undefined;
  }
  const finishes = await Promise.all(entries.map((entry) => withExplanation(store.db, peers, open, entry, caller)));
  return record(store, open, finishes, job.lease);
}

function entryOf({ suiteEntry, id, revision }: EvaluationRow): Omit<EntryVerdict, "summary"> {
  return { entry: suiteEntry, evaluation: id, reportRevision: revision, judgements: [] };
}

async function decideEntry(
  db: Kysely<ApiTables>,
  peers: Peers,
  open: Case,
  entry: SuiteEntry,
  caller: Caller,
): Promise<EntryVerdict> {
  const own = open.evaluations.find(({ suiteEntry }) => suiteEntry === entry.name);
  if (!own) return notDue(entry);
  if (own.failure?.reason === SUPERSEDED) return { ...entryOf(own), summary: own.failure.message };
  if (own.failure?.reason === GATE_PASSED) {
    return { ...entryOf(own), ...judgeEntry(own.look?.judgements ?? []), summary: own.failure.message };
  }
  if (own.failure?.reason === GATE_FAILED) return { ...entryOf(own), ...judgeEntry(own.look?.judgements ?? []) };
  if (own.state !== "completed") {
    const summary = own.failure ? `The evaluation failed: ${own.failure.message}` : "The evaluation was cancelled.";
    return { ...entryOf(own), result: "inconclusive", summary };
  }
  return { ...entryOf(own), ...judgeEntry(await judgeInSuite(db, peers, own, { suite: open.row.suite }, caller)) };
}

/** Returns undefined when a retry has made the decision out of date. */
function record(
  store: ApiStore,
  { row, checkpoint, evaluations }: Case,
  finishes: Finish[],
  lease?: Lease,
): Promise<Verdict | undefined> {
  const { id, team, model } = row;
  const revisionsOf = (rows: EvaluationRow[]): string => rows.map(({ revision }) => revision).join();
  return store.transaction(async (db, publish) => {
    const locked = await db
      .selectFrom("verdicts")
      .selectAll()
      .where("id", "=", id)
      .forUpdate()
      .executeTakeFirstOrThrow();
    if (!locked.pending || revisionsOf(await evaluationsOf(db, row)) !== revisionsOf(evaluations)) return undefined;
    const entries: EntryVerdict[] = [];
    for (const finish of finishes) entries.push(await finish(db, publish));
    const verdict: Verdict = {
      model,
      checkpoint: checkpoint.name,
      step: checkpoint.step ?? undefined,
      ...judgeCheckpoint(entries),
      revision: (locked.decided?.revision ?? 0) + 1,
      awaitedEvaluations: [],
      decideTime: new Date().toISOString(),
    };
    await db
      .updateTable("verdicts")
      .set({ pending: false, awaits: null, decided: json(verdict) })
      .where("id", "=", id)
      .execute();
    await announceVerdict(db, team, verdict);
    publish("verdict.decided", { team, verdict });
    return verdict;
  }, lease);
}
