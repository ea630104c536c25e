// Holds one evaluation against its references, at its end or at its early look.
import type { Kysely } from "kysely";
import { digestOf } from "../../../core/digest.ts";
import { FramegaugeError } from "../../../core/errors.ts";
import { needsBaseline } from "../../../core/gate/rules.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/service.ts";
import type { EarlyStop, Judgement, Suite } from "../../../protos/types.ts";
import { findCheckpoint } from "../checkpoints.ts";
import type { ApiTables, EvaluationRow } from "../tables.ts";
import { findBaseline, findParent, isBaseline } from "./references.ts";

type Db = Kysely<ApiTables>;

/** A reference is still being evaluated: checkpoints finish out of order. */
export class ReferenceRunning extends Error {
  readonly evaluation: string;

  constructor(evaluation: string) {
    super(`Evaluation ${evaluation} has not ended.`);
    this.evaluation = evaluation;
  }
}

export async function judgeInSuite(
  db: Db,
  peers: Peers,
  own: EvaluationRow,
  { suite, early = false }: { suite: Suite; early?: boolean },
  caller: Caller,
): Promise<Judgement[]> {
  const gate = suite.entries.find(({ name }) => name === own.suiteEntry)?.gate ?? suite.gate;
  const checkpoint = await findCheckpoint(db, own.team, own.model, own.checkpoint);
  const judgements: Judgement[] = [];
  for (const found of [await findBaseline(db, own, suite.baseline), await findParent(db, own, checkpoint)]) {
    if (!("evaluation" in found)) {
      judgements.push(found);
      continue;
    }
    const { id, model, checkpoint, revision, reportReady } = found.evaluation;
    const held = { reference: found.reference, against: { model, checkpoint } };
    if (reportReady) {
      const terms = { baseline: id, baselineRevision: revision, gate, early };
      judgements.push({ ...held, ...(await compare(peers, own, terms, caller)) });
    } else if (early) {
      // It may be queueing for the very GPU that this evaluation would hold idle.
      judgements.push({ ...held, summary: `The ${held.reference} "${checkpoint}" had not ended at the early look.` });
    } else {
      throw new ReferenceRunning(id);
    }
  }
  const rules = gate?.rules.filter((rule) => !needsBaseline(rule)) ?? [];
  if (rules.length > 0 && !judgements.some(({ comparison }) => comparison)) {
    judgements.push({ reference: "bounds", ...(await compare(peers, own, { gate: { rules }, early }, caller)) });
  }
  return judgements;
}

/** The baseline always runs to its end, since every later checkpoint needs it whole. */
export async function judgeEarlyInSuite(
  db: Db,
  peers: Peers,
  own: EvaluationRow,
  caller: Caller,
): Promise<Judgement[]> {
  const { suite } = await db
    .selectFrom("verdicts")
    .select("suite")
    .where("id", "=", own.verdict)
    .executeTakeFirstOrThrow();
  return isBaseline(own, suite.baseline) ? [] : judgeInSuite(db, peers, own, { suite, early: true }, caller);
}

export async function judgeEarlyOnTerms(
  peers: Peers,
  own: EvaluationRow,
  terms: EarlyStop,
  caller: Caller,
): Promise<Judgement[]> {
  const reference = terms.baseline === undefined && !terms.baselineResults ? "bounds" : "baseline";
  return [{ reference, ...(await compare(peers, own, { ...terms, early: true }, caller)) }];
}

async function compare(
  { scorer }: Peers,
  candidate: EvaluationRow,
  { baselineRevision, baselineResults, early, ...request }: EarlyStop & { baselineRevision?: number; early: boolean },
  caller: Caller,
): Promise<Pick<Judgement, "result" | "summary" | "comparison">> {
  // From its inputs, so that a second attempt, or a baseline that is also the parent, finds it stored.
  const inputs = [candidate.id, candidate.revision, request.baseline, baselineRevision, request.gate, early];
  const id = `cmp-${digestOf(inputs).slice(0, 16)}`;
  try {
    const named = { id, request: { ...request, candidate: candidate.id }, baselineResults, early };
    const { verdict, summary } = (await scorer.createComparison(named, caller)).gate;
    if (early && verdict !== "fail") return { result: "inconclusive", summary: "The early look found no failure." };
    return { result: verdict, summary, comparison: id };
  } catch (error) {
    if (!(error instanceof FramegaugeError) || error.code !== "invalid") throw error;
    return {
      result: "inconclusive",
      summary: [error.message, ...error.problems.map(({ message }) => message)].join(" "),
    };
  }
}
