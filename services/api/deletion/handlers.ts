import type { Transaction } from "kysely";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { allPages } from "../../../core/base/pages.ts";
import { counted } from "../../../core/base/wording.ts";
import type { Methods } from "../../../platform/rpc/contract.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { DeleteRequest, Deletion, FramegaugeService, ProbeBuild } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import type { ApiStore, ApiTables } from "../tables.ts";
import { blockersOf } from "./blockers.ts";
import {
  type DeletionPlan,
  planForCheckpoint,
  planForDataset,
  planForEvaluation,
  planForModel,
  planForSweep,
} from "./plan.ts";
import { remove, toDeletion } from "./removal.ts";

type DeletionMethods = Pick<FramegaugeService, `delete${Capitalize<DeletionPlan["kind"]>}` | "collectStorage">;

/** Limited so that the refusal fits in a gRPC error. */
const BLOCKERS_NAMED = 20;

export function deletionHandlers(
  store: ApiStore,
  { peers, worksOn }: Pick<Platform, "peers" | "worksOn">,
): Methods<DeletionMethods, ApiCaller> {
  /** The deletion is atomic. */
  function deleteAll(
    planOf: (db: Transaction<ApiTables>) => Promise<DeletionPlan>,
    { cascade, dryRun }: Pick<DeleteRequest, "cascade" | "dryRun">,
    builds: ProbeBuild[] = [],
  ): Promise<Deletion> {
    return store.transaction(async (db, publish) => {
      const plan = await planOf(db);
      refuseBlocked(plan, await blockersOf(db, plan, builds));
      if (!cascade && plan.kind !== "evaluation" && plan.kind !== "sweep") refuseContents(plan);
      const chosen = !cascade && plan.kind === "sweep" ? { ...plan, evaluations: [] } : plan;
      if (!dryRun) await remove(db, publish, chosen);
      return toDeletion(chosen);
    });
  }

  async function runningBuilds(caller: ApiCaller): Promise<ProbeBuild[]> {
    const pages = await allPages((pageToken) => peers["context-builder"].listProbeBuilds({ pageToken }, caller));
    return pages.flatMap(({ builds }) => builds).filter(({ state }) => state === "running");
  }

  return {
    deleteEvaluation: ({ id }, { team }) => deleteAll((db) => planForEvaluation(db, team, id), {}),
    deleteSweep: (request, { team }) => deleteAll((db) => planForSweep(db, team, request.id), request),
    deleteCheckpoint: async (request, caller) =>
      deleteAll((db) => planForCheckpoint(db, caller.team, request), request, await runningBuilds(caller)),
    deleteModel: async (request, caller) =>
      deleteAll((db) => planForModel(db, caller.team, request.model), request, await runningBuilds(caller)),
    // A direct call, not an event: the same content gets the same id, so a late event would delete a new copy too.
    async deleteDataset(request, caller) {
      const { id } = await peers["context-builder"].getDataset({ id: request.id }, caller);
      const deletion = await deleteAll((db) => planForDataset(db, caller.team, id), request);
      if (!request.dryRun) await peers["context-builder"].deleteDataset({ id }, caller);
      return deletion;
    },
    async collectStorage(request, caller) {
      const unbuilt = await store.db
        .selectFrom("evaluations")
        .select(["id", "createTime"])
        .where((row) => row.and({ team: caller.team, state: "running", built: false }))
        .orderBy("createTime")
        .execute();
      const buildingSince = unbuilt.find(({ id }) => worksOn(id))?.createTime.toISOString();
      return peers["context-builder"].collectStorage({ request, buildingSince }, caller);
    },
  };
}

function refuseBlocked({ kind, name }: DeletionPlan, blockers: string[]): void {
  if (blockers.length === 0) return;
  const more = blockers.length > BLOCKERS_NAMED ? [`And ${blockers.length - BLOCKERS_NAMED} more.`] : [];
  const problems = [...blockers.slice(0, BLOCKERS_NAMED), ...more].map((message) => ({ message }));
  const message = `The ${kind} "${name}" is in use, so nothing was deleted.`;
  throw new FramegaugeError("precondition", `${kind.toUpperCase()}_IN_USE`, message, problems);
}

function refuseContents({ kind, name, checkpoints, sweeps, evaluations }: DeletionPlan): void {
  const counts = { checkpoint: kind === "model" ? checkpoints : [], sweep: sweeps, evaluation: evaluations };
  const contents = Object.entries(counts).flatMap(([noun, { length }]) => (length > 0 ? [counted(length, noun)] : []));
  if (contents.length === 0) return;
  const message = `The ${kind} "${name}" has ${contents.join(", ")}. Give --cascade (cascade=true) to delete all of it.`;
  throw new FramegaugeError("precondition", "CASCADE_NEEDED", message);
}
