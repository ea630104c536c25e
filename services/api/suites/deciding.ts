import type { Kysely } from "kysely";
import { digestOf } from "../../../core/digest.ts";
import { FramegaugeError, messageOf } from "../../../core/errors.ts";
import { needsBaseline } from "../../../core/gate/rules.ts";
import { judgeCheckpoint, judgeEntry, SUPERSEDED } from "../../../core/verdict.ts";
import { json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers, Platform } from "../../../platform/service.ts";
import type { Job, Worker } from "../../../platform/work/dispatcher.ts";
import type { Lease } from "../../../platform/work/leases.ts";
import type { EntryVerdict, Gate, Judgement, SuiteEntry, Verdict } from "../../../protos/types.ts";
import { type CheckpointRow, findCheckpoint } from "../checkpoints.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "../tables.ts";
import { announceVerdict } from "../webhooks/deliveries.ts";
import { type Found, findBaseline, findParent } from "./references.ts";
import { evaluationsOf, notDue, type VerdictRow } from "./verdicts.ts";

const VERDICTS_AT_ONCE = 4;

/** A pending verdict, with what it is about. */
interface Case {
  row: VerdictRow;
  checkpoint: CheckpointRow;
  evaluations: EvaluationRow[];
}

/** A reference is still being evaluated: checkpoints finish out of order. */
class ReferenceRunning extends Error {
  readonly evaluation: string;

  constructor(evaluation: string) {
    super(`Evaluation ${evaluation} has not ended.`);
    this.evaluation = evaluation;
  }
}

/** Decides each verdict once its evaluations, and those that they are held against, have ended. */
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
        open.evaluations.map((evaluation) => ({ ...entryOf(evaluation), ...undecided })),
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
  return record(store, open, entries, job.lease);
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
  if (own.state !== "completed") {
    const summary = own.failure ? `The evaluation failed: ${own.failure.message}` : "The evaluation was cancelled.";
    return { ...entryOf(own), result: "inconclusive", summary };
  }

  const { suite } = open.row;
  const gate = entry.gate ?? suite.gate;
  const references = [await findBaseline(db, own, suite.baseline), await findParent(db, own, open.checkpoint)];
  const judgements: Judgement[] = [];
  for (const found of references)
    judgements.push("evaluation" in found ? await holdAgainst(peers, own, found, gate, caller) : found);
  const bounds = gate?.rules.filter((rule) => !needsBaseline(rule)) ?? [];
  if (bounds.length > 0 && !judgements.some(({ comparison }) => comparison)) {
    judgements.push({ reference: "bounds", ...(await compare(peers, own, undefined, { rules: bounds }, caller)) });
  }
  return { ...entryOf(own), ...judgeEntry(judgements) };
}

async function holdAgainst(
  peers: Peers,
  own: EvaluationRow,
  { reference, evaluation }: Exclude<Found, Judgement>,
  gate: Gate | undefined,
  caller: Caller,
): Promise<Judgement> {
  const { id, model, checkpoint, reportReady } = evaluation;
  if (!reportReady) throw new ReferenceRunning(id);
  return { reference, against: { model, checkpoint }, ...(await compare(peers, own, evaluation, gate, caller)) };
}

type Revision = Pick<EvaluationRow, "id" | "revision">;

async function compare(
  { scorer }: Peers,
  candidate: Revision,
  baseline: Revision | undefined,
  gate: Gate | undefined,
  caller: Caller,
): Promise<Pick<Judgement, "result" | "summary" | "comparison">> {
  // From its inputs, so that a second attempt, or a baseline that is also the parent, finds it stored.
  const id = `cmp-${digestOf([candidate.id, candidate.revision, baseline?.id, baseline?.revision, gate]).slice(0, 16)}`;
  try {
    const compared = await scorer.createComparison(
      { id, request: { candidate: candidate.id, baseline: baseline?.id, gate } },
      caller,
    );
    return { result: compared.gate.verdict, summary: compared.gate.summary, comparison: id };
  } catch (error) {
    if (!(error instanceof FramegaugeError) || error.code !== "invalid") throw error;
    return {
      result: "inconclusive",
      summary: [error.message, ...error.problems.map(({ message }) => message)].join(" "),
    };
  }
}

/** Undefined when a retry has overtaken the decision. */
function record(
  store: ApiStore,
  { row, checkpoint, evaluations }: Case,
  entries: EntryVerdict[],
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
