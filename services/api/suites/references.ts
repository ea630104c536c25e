// Finds the evaluations that a checkpoint's evaluation is compared with.

import type { Kysely, SelectQueryBuilder } from "kysely";
import { paginate } from "../../../core/base/collections.ts";
import { bestOf } from "../../../core/comparison/gate/best.ts";
import { protocolNamed } from "../../../core/protocols/index.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { CheckpointName, Judgement } from "../../../protos/types.ts";
import type { CheckpointRow } from "../models/checkpoints.ts";
import type { ApiTables, EvaluationRow } from "../tables.ts";

type Db = Kysely<ApiTables>;
export type Compared = Pick<EvaluationRow, "id" | "model" | "checkpoint" | "revision" | "reportReady">;

const REPORTS_AT_ONCE = 50;

/** The evaluation to compare with or, where there is none, the judgement that says so. */
export type Found = { reference: "baseline" | "parent"; evaluation: Compared } | Judgement;

export function isBaseline({ model, checkpoint }: CheckpointName, baseline: CheckpointName | undefined): boolean {
  return baseline?.model === model && baseline.checkpoint === checkpoint;
}

export async function findBaseline(db: Db, own: EvaluationRow, baseline: CheckpointName | undefined): Promise<Found> {
  const reference = "baseline";
  if (!baseline) return { reference, summary: "No baseline is pinned." };
  if (isBaseline(own, baseline)) return { reference, summary: "This checkpoint is the baseline." };
  return findNamed(db, own, reference, baseline);
}

export async function findParent(db: Db, own: EvaluationRow, checkpoint: CheckpointRow): Promise<Found> {
  const reference = "parent";
  const { model, parent, step } = checkpoint;
  if (parent !== null) return findNamed(db, own, reference, { model, checkpoint: parent });
  const earlier = earlierThan(db, own, checkpoint);
  const nearest = (step === null ? earlier : earlier.orderBy("step", "desc")).orderBy("checkpoints.sequence", "desc");
  const evaluation = await latest(nearest);
  return evaluation
    ? { reference, evaluation }
    : { reference, summary: "No earlier checkpoint has been evaluated on this entry." };
}

/** The first completed evaluation of this experiment, by step: of one checkpoint, or else of any of the model's. */
export function findEarliest(db: Db, own: EvaluationRow, of?: CheckpointName): Promise<Compared | undefined> {
  return comparable(db, own, of?.model ?? own.model)
    .where((row) => row.and({ state: "completed", checkpoint: of?.checkpoint }))
    .orderBy("step")
    .orderBy("checkpoints.sequence")
    .orderBy("evaluations.sequence", "desc")
    .limit(1)
    .executeTakeFirst();
}

/** The best ended evaluation of the earlier checkpoints, and an evaluation that is still running, if any. */
export async function findBest(
  db: Db,
  { scorer }: Peers,
  own: EvaluationRow,
  checkpoint: CheckpointRow,
  caller: Caller,
): Promise<{ best: Compared[]; among: number; running?: Compared }> {
  const earlier = await earlierThan(db, own, checkpoint).orderBy("evaluations.sequence", "desc").execute();
  const ended = earlier.filter(({ reportReady }) => reportReady);
  const accuracies = new Map<string | undefined, number[]>();
  for (const evaluations of paginate(
    ended.map(({ id }) => id),
    REPORTS_AT_ONCE,
  )) {
    const { reports } = await scorer.getFigures({ evaluations, comparisons: [] }, caller);
    // The latest revision comes first.
    for (const report of reports.toReversed()) {
      accuracies.set(report.provenance.evaluation, protocolNamed(report.protocol).mainAccuracies(report));
    }
  }
  const best = bestOf(ended, ({ id }) => accuracies.get(id) ?? []);
  return { best, among: ended.length, running: earlier.find(({ reportReady }) => !reportReady) };
}

function earlierThan(db: Db, own: EvaluationRow, { model, step, sequence }: CheckpointRow): Evaluations {
  const evaluations = comparable(db, own, model);
  return step === null
    ? evaluations.where("checkpoints.sequence", "<", sequence)
    : evaluations.where("step", "<", step);
}

/** If a requested reference is not available, the checkpoint cannot pass. */
async function findNamed(
  db: Db,
  own: EvaluationRow,
  reference: "baseline" | "parent",
  against: CheckpointName,
): Promise<Found> {
  const evaluation = await latest(comparable(db, own, against.model).where("checkpoint", "=", against.checkpoint));
  if (evaluation) return { reference, evaluation };
  const summary = `Model "${against.model}" has no finished evaluation of it with this dataset and these settings.`;
  return { reference, against, result: "inconclusive", summary };
}

type Evaluations = SelectQueryBuilder<ApiTables, "evaluations" | "checkpoints", Compared>;

function comparable(db: Db, { team, experiment }: EvaluationRow, model: string): Evaluations {
  return db
    .selectFrom("evaluations")
    .innerJoin("checkpoints", "checkpoints.id", "evaluations.checkpointId")
    .select(["evaluations.id", "evaluations.model", "checkpoint", "revision", "reportReady"])
    .where((row) => row.and({ "evaluations.team": team, "evaluations.model": model, experiment }))
    .where("state", "in", ["running", "completed"]);
}

/** A checkpoint's latest ended evaluation, or else an evaluation that is still running. */
function latest(evaluations: Evaluations): Promise<Compared | undefined> {
  return evaluations.orderBy("reportReady", "desc").orderBy("evaluations.sequence", "desc").limit(1).executeTakeFirst();
}
