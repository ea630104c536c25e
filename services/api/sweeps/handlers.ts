import type { Selectable } from "kysely";
import { at } from "../../../core/base/collections.ts";
import { notFound } from "../../../core/base/errors.ts";
import { sum } from "../../../core/statistics/summary.ts";
import { anyOf } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type { Caller, Methods } from "../../../platform/rpc/contract.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { EvaluationState, FramegaugeService, Sweep, SweepName, SweepSource } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import { findEvaluation, toEvaluation } from "../evaluations/evaluations.ts";
import { CANCELLED, stop } from "../evaluations/lifecycle.ts";
import type { ApiStore } from "../tables.ts";
import { estimateSweep, startSweep } from "./starting.ts";
import type { SweepTable } from "./table.ts";

type SweepMethods = Pick<
  FramegaugeService,
  Exclude<Extract<keyof FramegaugeService, `${string}Sweep${string}`>, "deleteSweep">
>;
type SweepRow = Selectable<SweepTable>;

/** A sweep's state is the first state in this list that any of its runs has. */
const STATES: EvaluationState[] = ["running", "failed", "cancelled"];

export function sweepHandlers(
  store: ApiStore,
  { peers, blockers }: Pick<Platform, "peers" | "blockers">,
): Methods<SweepMethods, ApiCaller> {
  const sweepsOf = (team: string) => store.db.selectFrom("sweeps").selectAll().where("team", "=", team);

  async function find({ id }: SweepName, { team }: Caller): Promise<SweepRow> {
    const row = await sweepsOf(team).where("id", "=", id).executeTakeFirst();
    if (!row) throw notFound("sweep", id);
    return row;
  }

  async function present(rows: SweepRow[]): Promise<Sweep[]> {
    const ids = rows.flatMap(({ runs }) => runs.map(({ evaluation }) => evaluation));
    const found = await store.db.selectFrom("evaluations").selectAll().where("id", "=", anyOf(ids)).execute();
    const held = await blockers();
    const evaluations = new Map(found.map((row) => [row.id, toEvaluation(row, held)]));
    return rows.map(({ id, name, dataset, digest, createTime, ...row }) => {
      const runs = row.runs.map((run) => {
        const evaluation = evaluations.get(run.evaluation);
        if (!evaluation) throw notFound("evaluation", run.evaluation);
        return { ...run, evaluation };
      });
      const own = runs.map(({ evaluation }) => evaluation);
      return {
        id,
        name,
        dataset,
        digest,
        runs,
        state: STATES.find((state) => own.some((run) => run.state === state)) ?? "completed",
        trials: sum(own.map(({ trials }) => trials)),
        trialsDone: sum(own.map(({ trialsDone }) => trialsDone)),
        reportReady: own.every(({ reportReady }) => reportReady),
        createTime: createTime.toISOString(),
      };
    });
  }

  async function sourceOf(name: SweepName, caller: Caller): Promise<SweepSource> {
    const row = await find(name, caller);
    return { sweep: at(await present([row]), 0), panels: row.panels };
  }
  const getSweep = async (name: SweepName, caller: Caller): Promise<Sweep> => (await sourceOf(name, caller)).sweep;

  return {
    estimateSweep: (request, caller) => estimateSweep(peers, request, caller),
    createSweep: async (request, caller) => getSweep({ id: await startSweep(store, peers, request, caller) }, caller),
    getSweep,
    async listSweeps(request, { team }) {
      const query = sweepsOf(team).where((row) => row.and({ digest: request.digest }));
      const { rows, nextPageToken } = await readPage(query, request, "desc");
      return { sweeps: await present(rows), nextPageToken };
    },
    async cancelSweep(name, caller) {
      const { runs } = await find(name, caller);
      await store.transaction(async (db, publish) => {
        for (const { evaluation } of runs) {
          const row = await findEvaluation(db, caller.team, evaluation, true);
          if (row.state === "running") await stop(db, publish, row, "cancelled", CANCELLED);
        }
      });
      return getSweep(name, caller);
    },
    getSweepReport: async (name, caller) => peers.scorer.getSweepReport(await sourceOf(name, caller), caller),
    async *renderSweepReport(name, caller) {
      yield* peers.reporting.renderSweepReport(await sourceOf(name, caller), caller);
    },
  };
}
