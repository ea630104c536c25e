import { digestOf } from "../../../core/base/digest.ts";
import { refuseProblems } from "../../../core/base/errors.ts";
import { pagesOf } from "../../../core/base/pages.ts";
import { requireBudgets } from "../../../core/protocols/budget/choose-grid.ts";
import { drawsCurve, POSITION_CONDITIONS } from "../../../core/protocols/position/conditions.ts";
import { RERUN_ITEMS, rerunSettings } from "../../../core/studies/audit/rerun.ts";
import { measuredCondition } from "../../../core/studies/audit/video-features.ts";
import type { Caller, Methods } from "../../../platform/rpc/contract.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { FramegaugeService, Settings, Shown } from "../../../protos/types.ts";
import { type ApiCaller, mintId } from "../auth/caller.ts";
import { findEvaluation, toEvaluation } from "../evaluations/evaluations.ts";
import { refusal, startEvaluation } from "../evaluations/lifecycle.ts";
import type { ApiStore, EvaluationRow } from "../tables.ts";

type Handlers = Methods<FramegaugeService, ApiCaller>;
type AuditHandlers = Pick<Handlers, "getAudit" | "renderAudit" | "exportCases" | "getContactSheet" | "rerunEvaluation">;

/** Limited because the scorer reads all the trials of each run. */
const MOST_OTHER_RUNS = 8;
const TRIALS_PER_PAGE = 1000;

export function auditHandlers(
  store: ApiStore,
  { peers, blockers }: Pick<Platform, "peers" | "blockers">,
): AuditHandlers {
  const { db } = store;

  async function findBudgetRun(team: string, id: string): Promise<EvaluationRow> {
    const row = await findEvaluation(db, team, id);
    requireBudgets({ evaluation: id, settings: row.settings, files: [], versions: {}, calibration: false });
    return row;
  }

  /** The latest runs that are scored in the same way as this run, and share two budgets with it. */
  async function otherRuns({ team, model, id, settings }: EvaluationRow): Promise<string[]> {
    const runs = await db
      .selectFrom("evaluations")
      .select(["id", "settings"])
      .where((row) => row.and({ team, model, state: "completed", reportReady: true }))
      .where("id", "!=", id)
      .orderBy("sequence", "desc")
      .execute();
    const isAlike = ({ metric, budgets = [] }: Settings): boolean =>
      metric === settings.metric && budgets.filter((budget) => settings.budgets?.includes(budget)).length > 1;
    return runs
      .filter((run) => isAlike(run.settings))
      .slice(0, MOST_OTHER_RUNS)
      .map((run) => run.id);
  }

  /** Derived from the new evaluation's id, so that two reruns that start together cannot get the same number. */
  async function unusedReplicate({ team, checkpointId }: EvaluationRow, mintedId: string): Promise<number> {
    const runs = await db
      .selectFrom("evaluations")
      .select("settings")
      .where((row) => row.and({ team, checkpointId }))
      .execute();
    const used = new Set(runs.map(({ settings }) => settings.replicate));
    let number = 1 + Number.parseInt(digestOf(mintedId).slice(0, 7), 16);
    while (used.has(number)) number += 1;
    return number;
  }

  /** An item has the same backgrounds at every position, so one position is enough. */
  async function shownIn({ id, settings }: EvaluationRow, caller: Caller): Promise<Record<string, Shown>> {
    const request = { id, condition: POSITION_CONDITIONS.planned(settings).at(-1), pageSize: TRIALS_PER_PAGE };
    const shown: Record<string, Shown> = {};
    for await (const page of pagesOf((pageToken) => peers.scorer.listTrials({ ...request, pageToken }, caller))) {
      const trials = page.trials.map((trial) => trial.id);
      Object.assign(shown, (await peers["context-builder"].listShown({ id, trials }, caller)).trials);
    }
    return shown;
  }

  const getAudit: Handlers["getAudit"] = async (request, caller) => {
    const { id, against } = request;
    const run = await findEvaluation(db, caller.team, id);
    if (drawsCurve(run.settings) && against === undefined) {
      return peers.scorer.getAudit({ request, others: [], clips: [], shown: await shownIn(run, caller) }, caller);
    }
    await findBudgetRun(caller.team, id);
    if (against !== undefined) await findBudgetRun(caller.team, against);
    if (against === id)
      refuseProblems("REQUEST_INVALID", "the request", [{ field: "against", message: "must name another evaluation" }]);
    const { budget } = await peers.scorer.getReport({ id }, caller);
    const condition = budget && measuredCondition(budget);
    const { clips } = condition
      ? await peers["context-builder"].measureClips({ id, condition }, caller)
      : { clips: [] };
    return peers.scorer.getAudit({ request, others: await otherRuns(run), clips, shown: {} }, caller);
  };

  return {
    getAudit,
    async *renderAudit(request, caller) {
      yield* peers.reporting.renderAudit(await getAudit(request, caller), caller);
    },
    async *exportCases({ format, ...request }, caller) {
      await findBudgetRun(caller.team, request.id);
      const audit = await peers.scorer.getAudit({ request, others: [], clips: [], shown: {} }, caller);
      yield* peers.reporting.writeCases({ audit, format }, caller);
    },
    async *getContactSheet(request, caller) {
      await findEvaluation(db, caller.team, request.id);
      yield* peers["context-builder"].getContactSheet(request, caller);
    },
    async rerunEvaluation({ id, sampleItems = RERUN_ITEMS, ...terms }, caller) {
      const run = await findBudgetRun(caller.team, id);
      if (sampleItems < 1)
        refuseProblems("REQUEST_INVALID", "the request", [{ field: "sampleItems", message: "must be 1 or more" }]);
      if (!run.reportReady) throw refusal("EVALUATION_NOT_ENDED", `Evaluation ${id} has not ended yet.`);
      const { model, checkpoint, dataset } = run;
      const asked = await peers["context-builder"].estimateEvaluation({ dataset, settings: run.settings }, caller);
      const { mintedId = mintId() } = caller;
      const settings = {
        ...rerunSettings(run.settings, asked, sampleItems),
        replicate: await unusedReplicate(run, mintedId),
      };
      const request = { ...terms, model, checkpoint, dataset, settings };
      return toEvaluation(await startEvaluation(store, peers, request, { ...caller, mintedId }), await blockers());
    },
  };
}
