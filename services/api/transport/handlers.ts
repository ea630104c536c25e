import { refuseProblems } from "../../../core/base/errors.ts";
import type { Caller, Methods } from "../../../platform/rpc/contract.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { Dataset, Evaluation, FramegaugeService } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import { createKey, listKeys, revokeKey } from "../auth/keys.ts";
import { deletionHandlers } from "../deletion/handlers.ts";
import { findEvaluation, listEvaluations, toEvaluation } from "../evaluations/evaluations.ts";
import { cancelEvaluation, startEvaluation } from "../evaluations/lifecycle.ts";
import { offlineHandlers } from "../evaluations/offline.ts";
import { rescoreEvaluation, whileScoresStand } from "../evaluations/rescoring.ts";
import { retryEvaluation } from "../evaluations/retrying.ts";
import { setSpendingCap } from "../evaluations/spending.ts";
import type { Watches } from "../evaluations/watch.ts";
import { findCheckpoint, listCheckpoints, retireCheckpointId, toCheckpoint } from "../models/checkpoints.ts";
import { getHistory } from "../models/history.ts";
import { getLeaderboard } from "../models/leaderboard.ts";
import { createModel, getModel, listModels } from "../models/models.ts";
import { auditHandlers } from "../studies/audits.ts";
import { createComparison } from "../studies/comparisons.ts";
import { explanationHandlers } from "../studies/explanations.ts";
import { matchEvaluations } from "../studies/matched-grid.ts";
import { probeBuildHandlers } from "../studies/probe-builds.ts";
import { withBreakdowns } from "../suites/breakdowns.ts";
import { postCheckpoint } from "../suites/posting.ts";
import { getSuite, setSuite } from "../suites/suites.ts";
import { getVerdict } from "../suites/verdicts.ts";
import { sweepHandlers } from "../sweeps/handlers.ts";
import type { ApiStore, EvaluationRow } from "../tables.ts";
import { listDeliveries } from "../webhooks/deliveries.ts";
import { testWebhook, type WebhookOptions } from "../webhooks/sending.ts";
import { createWebhook, deleteWebhook, listWebhooks } from "../webhooks/webhooks.ts";

export type Handlers = Methods<FramegaugeService, ApiCaller>;

/** The public API, which REST and gRPC both serve. */
export function createHandlers(
  store: ApiStore,
  platform: Platform,
  receivers: WebhookOptions,
  watches: Watches,
): Handlers {
  const { db } = store;
  const { peers, blockers, worksOn } = platform;
  const present = async (row: EvaluationRow): Promise<Evaluation> => toEvaluation(row, await blockers());
  const getEvaluation = async ({ id }: { id: string }, { team }: Caller): Promise<Evaluation> =>
    present(await findEvaluation(db, team, id));
  const readVerdict: Handlers["getVerdict"] = async (request, { team }) =>
    getVerdict(db, team, request, await blockers());
  const checkDataset: Handlers["checkDataset"] = (request, caller) =>
    peers["context-builder"].checkDataset({ request, anyPath: caller.isLocal }, caller);

  return {
    findMissingUploads: (request, caller) => peers["context-builder"].findMissingUploads(request, caller),
    uploadFile: (chunks, caller) => peers["context-builder"].uploadFile(chunks, caller),
    async createDataset(request, caller) {
      const { problems, dataset } = await checkDataset(request, caller);
      refuseProblems("DATASET_INVALID", "the dataset", problems);
      return dataset as Dataset;
    },
    checkDataset,
    getDataset: (request, caller) => peers["context-builder"].getDataset(request, caller),
    listDatasets: (request, caller) => peers["context-builder"].listDatasets(request, caller),

    ...probeBuildHandlers(store, peers),

    createModel: ({ name }, { team }) => createModel(db, team, name),
    getModel: ({ model }, { team }) => getModel(db, team, model),
    listModels: (request, { team }) => listModels(db, team, request),

    setSuite: (request, caller) => setSuite(store, peers, request, caller),
    getSuite: ({ model }, { team }) => getSuite(db, team, model),

    createCheckpoint: async (request, caller) => toCheckpoint(await postCheckpoint(store, peers, request, caller)),
    getCheckpoint: async ({ model, checkpoint }, { team }) =>
      toCheckpoint(await findCheckpoint(db, team, model, checkpoint)),
    listCheckpoints: (request, { team }) => listCheckpoints(db, team, request),
    getVerdict: readVerdict,
    watchVerdict: (request, caller) =>
      watches.watch(
        [request.model, request.checkpoint],
        () => readVerdict(request, caller),
        ({ state }) => state !== "pending",
        caller,
      ),
    async getHistory(request, caller) {
      const [page, { model, by }] = [await getHistory(db, peers, request, caller), request];
      if (by === undefined) return page;
      return { ...page, points: await withBreakdowns(db, peers, page.points, { model, by }, caller) };
    },
    discardReplies: async (request, caller) =>
      peers["inference-gateway"].discardReplies(
        { checkpointId: await retireCheckpointId(store, caller.team, request) },
        caller,
      ),
    checkEndpoints: (request, caller) => peers["inference-gateway"].checkEndpoints(request, caller),
    diagnoseEndpoints: (request, caller) => peers["inference-gateway"].diagnoseEndpoints(request, caller),

    estimateEvaluation: (request, caller) => peers["context-builder"].estimateEvaluation(request, caller),
    createEvaluation: async (request, caller) => present(await startEvaluation(store, peers, request, caller)),
    getEvaluation,
    listEvaluations: async (request, { team }) => listEvaluations(db, team, request, await blockers()),
    watchEvaluation: (request, caller) =>
      watches.watch(
        [request.id],
        () => getEvaluation(request, caller),
        ({ reportReady }) => reportReady,
        caller,
      ),
    cancelEvaluation: async ({ id }, { team }) => present(await cancelEvaluation(store, team, id)),
    retryEvaluation: async (request, caller) => present(await retryEvaluation(store, peers, request, caller)),
    rescoreEvaluation: async (request, caller) => present(await rescoreEvaluation(store, peers, request, caller)),
    setSpendingCap: async (request, { team }) => present(await setSpendingCap(store, team, request)),
    ...offlineHandlers(db, peers),
    async getUsage(request, caller) {
      await findEvaluation(db, caller.team, request.id);
      return peers["inference-gateway"].getUsage(request, caller);
    },

    async getReport(request, caller) {
      await findEvaluation(db, caller.team, request.id);
      return peers.scorer.getReport(request, caller);
    },
    async *renderReport(request, caller) {
      await findEvaluation(db, caller.team, request.id);
      yield* peers.reporting.renderReport(request, caller);
    },
    exportResults: (request, caller) =>
      whileScoresStand(db, caller.team, request.id, () => peers.reporting.exportResults(request, caller)),
    async getValidation(request, caller) {
      await findEvaluation(db, caller.team, request.id);
      return peers.scorer.getValidation(request, caller);
    },
    exportSubset: (request, caller) =>
      whileScoresStand(db, caller.team, request.id, () => peers.reporting.exportSubset(request, caller)),
    exportLabels: (request, caller) =>
      whileScoresStand(db, caller.team, request.id, () => peers.reporting.exportLabels(request, caller)),
    matchEvaluations: (request, caller) => matchEvaluations(db, peers, request, caller),
    async listTrials(request, caller) {
      await findEvaluation(db, caller.team, request.id);
      return peers.scorer.listTrials(request, caller);
    },
    async getGrid(request, caller) {
      await findEvaluation(db, caller.team, request.id);
      return peers.scorer.getGrid(request, caller);
    },
    async getTrial(request, caller) {
      await findEvaluation(db, caller.team, request.id);
      const trial = await peers.scorer.getTrial(request, caller);
      return { ...trial, ...(await peers["context-builder"].getManifest(request, caller)) };
    },
    getFrame: (request, caller) => peers["context-builder"].getFrame(request, caller),

    createComparison: (request, caller) => createComparison(db, peers, request, caller),
    getComparison: (request, caller) => peers.scorer.getComparison(request, caller),
    listComparisons: (request, caller) => peers.scorer.listComparisons(request, caller),

    ...auditHandlers(store, { peers, blockers }),
    ...explanationHandlers(store, { peers, blockers }),
    ...sweepHandlers(store, { peers, blockers }),
    getLeaderboard: (request, caller) => getLeaderboard(db, peers, request, caller),

    ...deletionHandlers(store, { peers, worksOn }),

    createWebhook: (request, caller) => createWebhook(db, receivers, request, caller),
    listWebhooks: (request, { team }) => listWebhooks(db, team, request),
    testWebhook: ({ id }, caller) => testWebhook(db, receivers, id, caller),
    deleteWebhook: ({ id }, { team }) => deleteWebhook(store, team, id),
    listWebhookDeliveries: (request, { team }) => listDeliveries(db, team, request),

    getIdentity: async (_request, { team, role, isLocal }) => ({ team, role, local: isLocal }),
    createKey: (request, { team, mintedId }) => createKey(db, team, request, mintedId),
    listKeys: (request, { team }) => listKeys(db, { team }, request),
    revokeKey: ({ id }, { team }) => revokeKey(db, { team }, id),
  };
}
