import type { Kysely } from "kysely";
import { GATE_FAILED } from "../../../core/gate/early-look.ts";
import { totalOutcomes } from "../../../core/results.ts";
import { describeJudgement } from "../../../core/verdict.ts";
import { counted } from "../../../core/wording.ts";
import { json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers, Platform } from "../../../platform/service.ts";
import type { Worker } from "../../../platform/work/dispatcher.ts";
import type { Lease } from "../../../platform/work/leases.ts";
import type { EarlyStop, Judgement } from "../../../protos/types.ts";
import { findEvaluation } from "../evaluations.ts";
import { stop } from "../lifecycle.ts";
import { judgeEarlyInSuite, judgeEarlyOnTerms } from "../suites/judging.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "../tables.ts";
import { isLookDue } from "../waiting-for.ts";

const LOOKS_AT_ONCE = 4;

/** Holds each evaluation that has reached its early look against its gate, and then ends it or lets it go on. */
export function lookWorker(store: ApiStore, { peers, log, worksOn }: Platform): Worker {
  return {
    name: "look",
    capacity: LOOKS_AT_ONCE,
    async pending() {
      const rows = await store.db
        .selectFrom("looks")
        .innerJoin("evaluations", "evaluations.id", "looks.evaluation")
        .select(["id", "state", "look", "outcomes"])
        .where("state", "=", "running")
        .execute();
      return rows.filter((row) => isLookDue(row) && worksOn(row.id)).map(({ id }) => id);
    },
    async run({ id, lease, draining }) {
      const due = await dueLook(store.db, id);
      if (!due) return;
      const judgements = await judge(store.db, peers, due.row, due.terms, { team: due.row.team, signal: draining });
      await record(store, due.row, judgements, lease);
      log.info({ evaluation: id, results: judgements.map(({ result }) => result) }, "took the early look");
    },
    // A look that cannot be taken only saves nothing: the gate still judges the whole.
    async onFault(id, _error, fatal) {
      const due = fatal && (await dueLook(store.db, id));
      if (due) await record(store, due.row, []);
    },
  };
}

async function dueLook(
  db: Kysely<ApiTables>,
  id: string,
): Promise<{ row: EvaluationRow; terms: EarlyStop } | undefined> {
  const found = await db
    .selectFrom("looks")
    .innerJoin("evaluations", "evaluations.id", "looks.evaluation")
    .selectAll("evaluations")
    .select("terms")
    .where("id", "=", id)
    .executeTakeFirst();
  return found && isLookDue(found) ? { row: found, terms: found.terms } : undefined;
}

function judge(
  db: Kysely<ApiTables>,
  peers: Peers,
  row: EvaluationRow,
  terms: EarlyStop,
  caller: Caller,
): Promise<Judgement[]> {
  return row.verdict ? judgeEarlyInSuite(db, peers, row, caller) : judgeEarlyOnTerms(peers, row, terms, caller);
}

function record(store: ApiStore, seen: EvaluationRow, judgements: Judgement[], lease?: Lease): Promise<void> {
  const { team, id, revision } = seen;
  return store.transaction(async (db, publish) => {
    const row = await findEvaluation(db, team, id, true);
    if (row.revision !== revision || !row.look || !isLookDue(row)) return;
    await db.deleteFrom("looks").where("evaluation", "=", id).execute();
    await db
      .updateTable("evaluations")
      .set({ look: json({ ...row.look, judgements }) })
      .where("id", "=", id)
      .execute();
    const failures = judgements.filter(({ result }) => result === "fail").map(describeJudgement);
    if (failures.length === 0) return publish("evaluation.continued", { evaluation: { team, id, revision } });
    const spent = `${totalOutcomes(row.outcomes).toLocaleString("en-US")} of ${counted(row.trials, "trial")}`;
    const message = `The gate failed at its early look, after ${spent}. ${failures.join(" ")}`;
    await stop(db, publish, row, "cancelled", { reason: GATE_FAILED, message });
  }, lease);
}
