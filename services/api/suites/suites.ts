import type { Kysely } from "kysely";
import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { MAX_SUITE_ENTRIES } from "../../../core/base/limits.ts";
import { checkName } from "../../../core/base/names.ts";
import { resolveRules } from "../../../core/comparison/gate/rules.ts";
import { columnsOf } from "../../../core/comparison/result-shape.ts";
import { unknownProvenance } from "../../../core/formats/results/provenance.ts";
import { whyNotExplainable } from "../../../core/protocols/explain/source.ts";
import { json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { Problem, Suite, SuiteEntry } from "../../../protos/types.ts";
import { planLook } from "../evaluations/interim-plan.ts";
import { planExperiment } from "../evaluations/lifecycle.ts";
import { createModel, getModel } from "../models/models.ts";
import type { ApiStore, ApiTables } from "../tables.ts";

type Db = Kysely<ApiTables>;

/**
 * Stores a suite with its datasets and settings pinned. First checks for anything that would fail a checkpoint later.
 */
export async function setSuite(store: ApiStore, peers: Peers, given: Suite, caller: Caller): Promise<Suite> {
  const { team } = caller;
  const { model, baseline } = given;
  if (given.entries.length > MAX_SUITE_ENTRIES)
    refuse([{ field: "entries", message: `must be ${MAX_SUITE_ENTRIES} or fewer` }]);
  const entries: SuiteEntry[] = [];
  const problems: Problem[] = [];
  for (const [index, entry] of given.entries.entries()) {
    try {
      if (given.entries.findIndex(({ name }) => name === entry.name) < index) refuse([{ message: "repeats a name" }]);
      entries.push(await pinEntry(peers, entry, given, caller));
    } catch (error) {
      if (!(error instanceof FramegaugeError) || !["invalid", "not-found"].includes(error.code)) throw error;
      const own = error.problems.length > 0 ? error.problems : [{ message: error.message }];
      problems.push(
        ...own.map(({ field, message }: Problem) => ({
          field: `entries.${index}`,
          message: field ? `${field} ${message}` : message,
        })),
      );
    }
  }
  refuse(problems);
  // The baseline need not exist yet: a run's first checkpoint is often its baseline.
  if (baseline) checkName("checkpoint", baseline.checkpoint);

  const suite = { ...given, entries };
  await store.transaction(async (db) => {
    await createModel(db, team, model);
    await db
      .insertInto("suites")
      .values({ team, model, suite: json(suite) })
      .onConflict((conflict) => conflict.columns(["team", "model"]).doUpdateSet({ suite: json(suite) }))
      .execute();
  });
  return suite;
}

async function pinEntry(peers: Peers, entry: SuiteEntry, suite: Suite, caller: Caller): Promise<SuiteEntry> {
  checkName("suite entry", entry.name);
  if (entry.everySteps !== undefined && entry.everySteps < 1)
    refuse([{ field: "everySteps", message: "must be 1 or more" }]);
  const { dataset, estimate } = await planExperiment(peers, entry, caller);
  if (entry.stopEarly || entry.passEarly) planLook(estimate, entry);
  const { conditions, settings } = estimate;
  const misfit = entry.explain && whyNotExplainable(settings);
  if (misfit) refuse([{ field: "explain", message: `cannot be on. The entry ${misfit.message}` }]);
  const columns = columnsOf({ provenance: { ...unknownProvenance([]), settings }, conditions, items: [] });
  resolveRules(entry.gate ?? suite.gate, { ...columns, tasks: dataset.tasks, hasBaseline: true });
  return { ...entry, dataset: dataset.id, settings };
}

export async function findSuite(db: Db, team: string, model: string): Promise<Suite | undefined> {
  return (
    await db
      .selectFrom("suites")
      .select("suite")
      .where((row) => row.and({ team, model }))
      .executeTakeFirst()
  )?.suite;
}

export async function getSuite(db: Db, team: string, model: string): Promise<Suite> {
  await getModel(db, team, model);
  return (await findSuite(db, team, model)) ?? { model, entries: [] };
}

function refuse(problems: Problem[]): void {
  refuseProblems("SUITE_INVALID", "the suite", problems);
}
