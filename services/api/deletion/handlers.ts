import type { Transaction } from "kysely";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { counted } from "../../../core/base/wording.ts";
import type { Methods } from "../../../platform/rpc/contract.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { Deletion, FramegaugeService, ProbeBuild } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import type { ApiStore, ApiTables } from "../tables.ts";
import { holdersOf } from "./blockers.ts";
import { type Doomed, doomCheckpoint, doomDataset, doomEvaluation, doomModel, doomSweep } from "./plan.ts";
import { remove } from "./removal.ts";

type DeletionMethods = Pick<FramegaugeService, `delete${Capitalize<Doomed["kind"]>}` | "collectStorage">;

/** So that a refusal fits a gRPC error. */
const HOLDERS_NAMED = 20;

export function deletionHandlers(
  store: ApiStore,
  { peers, worksOn }: Pick<Platform, "peers" | "worksOn">,
): Methods<DeletionMethods, ApiCaller> {
  /** All of it or nothing. */
  function deleteAll(
    doom: (db: Transaction<ApiTables>) => Promise<Doomed>,
    cascade = false,
    builds: ProbeBuild[] = [],
  ): Promise<Deletion> {
    return store.transaction(async (db, publish) => {
      const doomed = await doom(db);
      refuseHeld(doomed, await holdersOf(db, doomed, builds));
      if (cascade || doomed.kind === "evaluation") return remove(db, publish, doomed);
      if (doomed.kind === "sweep") return remove(db, publish, { ...doomed, evaluations: [] });
      refuseContents(doomed);
      return remove(db, publish, doomed);
    });
  }

  async function runningBuilds(caller: ApiCaller, pageToken?: string): Promise<ProbeBuild[]> {
    const { builds, nextPageToken } = await peers["context-builder"].listProbeBuilds({ pageToken }, caller);
    const older = nextPageToken ? await runningBuilds(caller, nextPageToken) : [];
    return [...builds.filter(({ state }) => state === "running"), ...older];
  }

  return {
    deleteEvaluation: ({ id }, { team }) => deleteAll((db) => doomEvaluation(db, team, id)),
    deleteSweep: ({ id, cascade }, { team }) => deleteAll((db) => doomSweep(db, team, id), cascade),
    deleteCheckpoint: async (request, caller) =>
      deleteAll((db) => doomCheckpoint(db, caller.team, request), request.cascade, await runningBuilds(caller)),
    deleteModel: async ({ model, cascade }, caller) =>
      deleteAll((db) => doomModel(db, caller.team, model), cascade, await runningBuilds(caller)),
    // Not by an event: the same content gets the same id again, and a late one would delete that dataset too.
    async deleteDataset(request, caller) {
      const { id } = await peers["context-builder"].getDataset({ id: request.id }, caller);
      const deletion = await deleteAll((db) => doomDataset(db, caller.team, id), request.cascade);
      await peers["context-builder"].deleteDataset({ id }, caller);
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

function refuseHeld({ kind, name }: Doomed, holders: string[]): void {
  if (holders.length === 0) return;
  const more = holders.length > HOLDERS_NAMED ? [`And ${holders.length - HOLDERS_NAMED} more.`] : [];
  const problems = [...holders.slice(0, HOLDERS_NAMED), ...more].map((message) => ({ message }));
  const message = `The ${kind} "${name}" is in use, so nothing was deleted.`;
  throw new FramegaugeError("precondition", `${kind.toUpperCase()}_IN_USE`, message, problems);
}

function refuseContents({ kind, name, checkpoints, sweeps, evaluations }: Doomed): void {
  const counts = { checkpoint: kind === "model" ? checkpoints : [], sweep: sweeps, evaluation: evaluations };
  const contents = Object.entries(counts).flatMap(([noun, { length }]) => (length > 0 ? [counted(length, noun)] : []));
  if (contents.length === 0) return;
  const message = `The ${kind} "${name}" has ${contents.join(", ")}. Give --cascade (cascade=true) to delete all of it.`;
  throw new FramegaugeError("precondition", "CASCADE_NEEDED", message);
}
