import type { Kysely } from "kysely";
import { counted } from "../../../core/base/wording.ts";
import { GATE_FAILED, GATE_PASSED } from "../../../core/comparison/gate/interim.ts";
import { describeJudgement } from "../../../core/comparison/verdict.ts";
import { totalOutcomes } from "../../../core/evaluation/results.ts";
import { json } from "../../../platform/database/database.ts";
import type { Lease } from "../../../platform/database/leases.ts";
import type { Worker } from "../../../platform/jobs/dispatcher.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { EarlyStop, Failure, Judgement } from "../../../protos/types.ts";
import { findEvaluation } from "../evaluations/evaluations.ts";
import type { Look } from "../evaluations/interim-plan.ts";
import { stop } from "../evaluations/lifecycle.ts";
import { isLookDue } from "../evaluations/waiting-for.ts";
import { judgeEarlyInSuite, judgeEarlyOnTerms } from "../suites/judging.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "../tables.ts";

const LOOKS_AT_ONCE = 4;

/** Checks each evaluation that has reached its early look against its gate, then stops it or lets it continue. */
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
    // A failed early look only loses the saving: the gate still judges the complete evaluation.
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
    if (row.revision !== revision || !row.look || row.look.taken !== seen.look?.taken || !isLookDue(row)) return;
    const { later = [], taken = 0 } = row.look;
    const cause = endOf(row, row.look, judgements);
    const [next, ...rest] = cause ? [] : later;
    const look = {
      ...row.look,
      taken: taken + 1,
      ...(next === undefined ? { judgements } : { trials: next, later: rest }),
    };
    if (look.judgements) await db.deleteFrom("looks").where("evaluation", "=", id).execute();
    await db
      .updateTable("evaluations")
      .set({ look: json(look) })
      .where("id", "=", id)
      .execute();
    if (cause) await stop(db, publish, row, "cancelled", cause);
    else publish("evaluation.continued", { evaluation: { team, id, revision }, looksTaken: look.taken });
  }, lease);
}

function endOf(
  { outcomes, trials }: EvaluationRow,
  { mayFail = true, mayPass }: Look,
  judgements: Judgement[],
): Failure | undefined {
  const spent = `${totalOutcomes(outcomes).toLocaleString("en-US")} of ${counted(trials, "trial")}`;
  const failures = judgements.filter(({ result }) => result === "fail").map(describeJudgement);
  if (mayFail && failures.length > 0) {
    return { reason: GATE_FAILED, message: `The gate failed at its early look, after ${spent}. ${failures.join(" ")}` };
  }
  // A reference that has not ended has a name, but no result.
  const held = judgements.filter(({ result, against }) => result ?? against);
  if (!mayPass || held.length === 0 || held.some(({ result }) => result !== "pass")) return undefined;
  const message = `The gate passed at an early look, after ${spent}, so the results are partial. ${held.map(describeJudgement).join(" ")}`;
  return { reason: GATE_PASSED, message };
}
