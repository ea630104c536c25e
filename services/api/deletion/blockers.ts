// Finds what blocks a deletion. Each blocker's message says how to remove the blocker.
import type { Transaction } from "kysely";
import { digestOf } from "../../../core/base/digest.ts";
import { labelOf } from "../../../core/base/wording.ts";
import type { CheckpointName, ProbeBuild, Settings, SuiteEntry } from "../../../protos/types.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import { findBaseline, findParent, isBaseline } from "../suites/references.ts";
import { evaluationsOf } from "../suites/verdicts.ts";
import type { ApiTables } from "../tables.ts";
import { type DeletionPlan, sweepsOf } from "./plan.ts";

type Db = Transaction<ApiTables>;

interface Inquiry extends DeletionPlan {
  db: Db;
  takesEvaluation(id: string | undefined): boolean;
  takesCheckpoint(name: CheckpointName | undefined): boolean;
}

export async function blockersOf(db: Db, plan: DeletionPlan, runningBuilds: ProbeBuild[]): Promise<string[]> {
  const evaluations = new Set<string | undefined>(plan.evaluations.map(({ id }) => id));
  const checkpoints = new Set(plan.checkpoints.map(({ model, name }) => JSON.stringify([model, name])));
  const inquiry: Inquiry = {
    ...plan,
    db,
    takesEvaluation: (id) => evaluations.has(id),
    takesCheckpoint: (name) => checkpoints.has(JSON.stringify([name?.model, name?.checkpoint])),
  };
  const blockers: string[] = [];
  for (const find of [running, sweeps, verdicts, suites, children]) {
    for await (const blocker of find(inquiry)) blockers.push(blocker);
  }
  for (const { id, captioner, writer, checker } of runningBuilds) {
    if ([captioner, writer, checker].some(inquiry.takesCheckpoint))
      blockers.push(`Probe build ${id} is calling it. Cancel that first.`);
  }
  return [...new Set(blockers)];
}

async function* running(inquiry: Inquiry): AsyncIterable<string> {
  const { db, team, takesEvaluation } = inquiry;
  const rows = await db
    .selectFrom("evaluations")
    .leftJoin("looks", "looks.evaluation", "evaluations.id")
    .select(["id", "settings", "terms"])
    .where((row) => row.and({ team, state: "running" }))
    .orderBy("sequence")
    .execute();
  for (const { id, settings, terms } of rows) {
    if (takesEvaluation(id)) yield `Evaluation ${id} is running. Cancel it first.`;
    else if (takesEvaluation(terms?.baseline))
      yield `Evaluation ${id} is running, with ${terms?.baseline} as its baseline.`;
    else for (const role of rolesIn(settings, inquiry)) yield `Evaluation ${id} is running, with ${role}.`;
  }
}

async function* sweeps({ db, team, sweeps: taken, takesEvaluation }: Inquiry): AsyncIterable<string> {
  for (const { id, runs } of await sweepsOf(db, team)) {
    const run = runs.find(({ evaluation }) => takesEvaluation(evaluation));
    if (run && !taken.some((sweep) => sweep.id === id)) {
      yield `${run.evaluation} is a run of sweep ${id}. Delete the sweep first.`;
    }
  }
}

/** A decided verdict no longer needs its references, because its comparisons hold their metrics. */
async function* verdicts({ db, team, evaluations, takesEvaluation, takesCheckpoint }: Inquiry): AsyncIterable<string> {
  for (const row of evaluations) {
    if (row.verdict && !takesCheckpoint(row)) {
      yield `The verdict on ${labelOf(row)} rests on ${row.id}. Delete that checkpoint instead.`;
    }
  }
  const pending = db.selectFrom("verdicts").selectAll();
  for (const verdict of await pending.where((row) => row.and({ team, pending: true })).execute()) {
    if (takesCheckpoint(verdict)) continue;
    const checkpoint = await findCheckpoint(db, team, verdict.model, verdict.checkpoint);
    for (const own of await evaluationsOf(db, verdict)) {
      for (const found of [
        await findBaseline(db, own, verdict.suite.baseline),
        await findParent(db, own, checkpoint),
      ]) {
        if (!("evaluation" in found) || !takesEvaluation(found.evaluation.id)) continue;
        yield `The verdict on ${labelOf(verdict)} is pending, with ${found.evaluation.id} as its ${found.reference}.`;
      }
    }
  }
}

async function* suites(inquiry: Inquiry): AsyncIterable<string> {
  const { db, team, models, datasets, takesCheckpoint } = inquiry;
  const rows = await db.selectFrom("suites").select("suite").where("team", "=", team).orderBy("model").execute();
  for (const { model, baseline, entries } of rows.map(({ suite }) => suite)) {
    if (models.includes(model)) continue;
    const holding = (what: string): string => `The suite of "${model}" ${what}. Change the suite first.`;
    if (baseline && takesCheckpoint(baseline)) yield holding(`has ${labelOf(baseline)} as its baseline`);
    for (const entry of entries) {
      if (datasets.includes(entry.dataset)) yield holding(`runs ${entry.dataset} as "${entry.name}"`);
      for (const role of rolesIn(entry.settings, inquiry)) yield holding(`runs "${entry.name}" with ${role}`);
      const last = baseline && !takesCheckpoint(baseline) && (await lastOfBaseline(inquiry, baseline, entry));
      if (last) yield holding(`has ${last} as the baseline of "${entry.name}"`);
    }
  }
}

/** Finds a baseline evaluation that would be deleted with no equivalent evaluation left. */
async function lastOfBaseline(
  { db, team, evaluations, takesEvaluation }: Inquiry,
  baseline: CheckpointName,
  { dataset, settings }: SuiteEntry,
): Promise<string | undefined> {
  const taken = evaluations.find(
    (row) =>
      isBaseline(row, baseline) &&
      row.state === "completed" &&
      digestOf([row.dataset, row.settings]) === digestOf([dataset, settings]),
  );
  if (!taken) return undefined;
  const { model, checkpoint, checkpointId, experiment } = taken;
  const alike = await db
    .selectFrom("evaluations")
    .select("id")
    .where((row) => row.and({ team, model, checkpoint, checkpointId, experiment, state: "completed" }))
    .execute();
  return alike.every(({ id }) => takesEvaluation(id)) ? taken.id : undefined;
}

async function* children({ db, team, kind, checkpoints }: Inquiry): AsyncIterable<string> {
  for (const { model, name: parent } of kind === "checkpoint" ? checkpoints : []) {
    const query = db.selectFrom("checkpoints").select("name").orderBy("sequence");
    for (const { name } of await query.where((row) => row.and({ team, model, parent })).execute()) {
      yield `Checkpoint "${name}" names it as its parent. Delete that one first.`;
    }
  }
}

function rolesIn(settings: Settings | undefined, { takesCheckpoint }: Inquiry): string[] {
  return (["judge", "captioner"] as const).flatMap((role) => {
    const name = settings?.[role];
    return name && takesCheckpoint(name) ? [`${labelOf(name)} as its ${role}`] : [];
  });
}
