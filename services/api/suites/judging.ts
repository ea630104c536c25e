// Compares one evaluation with its references, at its end or at its early look.

import type { Kysely } from "kysely";
import { digestOf } from "../../../core/base/digest.ts";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { BIAS_GREW } from "../../../core/comparison/compare.ts";
import { needsBaseline } from "../../../core/comparison/gate/rules.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { EarlyStop, Judgement, Reference, Suite } from "../../../protos/types.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import type { ApiTables, EvaluationRow } from "../tables.ts";
import { type Compared, findBaseline, findBest, findParent, isBaseline } from "./references.ts";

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
  async function holdAgainst(reference: Reference, evaluation: Compared, chosenAmong?: number): Promise<Judgement> {
    const { id, model, checkpoint, revision, reportReady } = evaluation;
    const held = { reference, against: { model, checkpoint } };
    if (reportReady) {
      return {
        ...held,
        ...(await compare(peers, own, { baseline: id, baselineRevision: revision, gate, early, chosenAmong }, caller)),
      };
    }
    // Do not wait: the reference may be queueing for the same GPU that this evaluation would keep idle.
    if (early)
      return {
        ...held,
        summary: `The ${reference === "best" ? "checkpoint" : reference} "${checkpoint}" had not ended at the early look.`,
      };
    throw new ReferenceRunning(id);
  }

  const judgements: Judgement[] = [];
  const parent = await findParent(db, own, checkpoint);
  for (const found of [await findBaseline(db, own, suite.baseline), parent]) {
    judgements.push("evaluation" in found ? await holdAgainst(found.reference, found.evaluation) : found);
  }
  // Losses that are each within the tolerance would otherwise add up unseen.
  if (!suite.baseline) {
    const { best, among, running } = await findBest(db, peers, own, checkpoint, caller);
    const others = [...(running ? [running] : []), ...best].filter(
      ({ id }) => !("evaluation" in parent && parent.evaluation.id === id),
    );
    const held: Judgement[] = [];
    for (const evaluation of others) held.push(await holdAgainst("best", evaluation, among));
    judgements.push(...held.sort((a, b) => severityOf(b) - severityOf(a)).slice(0, 1));
  }
  const rules = gate?.rules.filter((rule) => !needsBaseline(rule)) ?? [];
  if (rules.length > 0 && !judgements.some(({ comparison }) => comparison)) {
    judgements.push({ reference: "bounds", ...(await compare(peers, own, { gate: { rules }, early }, caller)) });
  }
  return judgements;
}

function severityOf({ result, biasGrew }: Judgement): number {
  return result === "pass" ? Number(biasGrew ?? false) : result === "fail" ? 3 : 2;
}

/** The baseline always runs to its end, since every later checkpoint needs its complete results. */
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

type Terms = EarlyStop & { baselineRevision?: number; early: boolean; chosenAmong?: number };

async function compare(
  { scorer }: Peers,
  candidate: EvaluationRow,
  { baselineRevision, baselineResults, early, chosenAmong, ...request }: Terms,
  caller: Caller,
): Promise<Pick<Judgement, "result" | "summary" | "comparison" | "biasGrew">> {
  // The id comes from the inputs, so a second attempt, or a baseline that is also the parent, reuses the comparison.
  const look = early ? (candidate.look?.taken ?? 0) : undefined;
  const inputs = [
    candidate.id,
    candidate.revision,
    request.baseline,
    baselineRevision,
    request.gate,
    look,
    chosenAmong,
  ];
  const id = `cmp-${digestOf(inputs).slice(0, 16)}`;
  try {
    const named = { id, request: { ...request, candidate: candidate.id }, baselineResults, early, chosenAmong };
    const { id: stored, gate, warnings } = await scorer.createComparison(named, caller);
    if (!stored) return { result: "inconclusive", summary: "The early look did not decide." };
    const biasGrew = warnings.some(({ reason }) => reason === BIAS_GREW) || undefined;
    return {
      result: gate.verdict,
      summary: gate.summary + (biasGrew ? " Its bias grew." : ""),
      comparison: id,
      biasGrew,
    };
  } catch (error) {
    if (!(error instanceof FramegaugeError) || error.code !== "invalid") throw error;
    return {
      result: "inconclusive",
      summary: [error.message, ...error.problems.map(({ message }) => message)].join(" "),
    };
  }
}
