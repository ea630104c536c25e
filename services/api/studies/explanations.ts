// An explanation is an evaluation of the explain protocol, with the settings of the position run that it explains.
import type { Kysely } from "kysely";
import { at } from "../../../core/base/collections.ts";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { counted } from "../../../core/base/wording.ts";
import { askedPositions, DEFAULT_LENGTHS } from "../../../core/protocols/explain/conditions.ts";
import { requireExplainable } from "../../../core/protocols/explain/source.ts";
import type { Caller, Methods } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { ExplainEvaluationRequest, FramegaugeService, Report, Warning } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import { findEvaluation, toEvaluation } from "../evaluations/evaluations.ts";
import { type Experiment, planExperiment, refusal, startEvaluation } from "../evaluations/lifecycle.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "../tables.ts";

type Handlers = Pick<Methods<FramegaugeService, ApiCaller>, "explainEvaluation" | "estimateExplanation">;

export interface PlannedExplanation extends Experiment {
  source: EvaluationRow;
  warnings: Warning[];
}

export function explanationHandlers(
  store: ApiStore,
  { peers, blockers }: Pick<Platform, "peers" | "blockers">,
): Handlers {
  return {
    async explainEvaluation(request, caller) {
      const { source, estimate } = await planExplanation(store.db, peers, request, caller);
      const { model, checkpoint, dataset } = source;
      const { spendingCap = source.spendingCap ?? undefined, skipPreflight } = request;
      const asked = { model, checkpoint, dataset, settings: estimate.settings, spendingCap, skipPreflight };
      return toEvaluation(await startEvaluation(store, peers, asked, caller), await blockers());
    },
    async estimateExplanation(request, caller) {
      const { source, estimate, warnings } = await planExplanation(store.db, peers, request, caller);
      const { settings, items, clips } = estimate;
      const variants = [source.settings, settings];
      const { counts } = await peers["context-builder"].countRequests({ dataset: source.dataset, variants }, caller);
      const sourceItems = source.trials / (askedPositions(settings).length + 1);
      return { settings, items, clips, sourceItems, sourceTrials: source.trials, ...at(counts, 1), warnings };
    },
  };
}

/** Refuses, before any model call, what cannot be explained. */
export async function planExplanation(
  db: Kysely<ApiTables>,
  peers: Peers,
  { id, items: explainItems, lengths: given }: ExplainEvaluationRequest,
  caller: Caller,
): Promise<PlannedExplanation> {
  const source = await findEvaluation(db, caller.team, id);
  const report = source.reportReady ? await peers.scorer.getReport({ id }, caller) : undefined;
  requireExplainable(id, source.settings, report);
  if ((await findCheckpoint(db, caller.team, source.model, source.checkpoint)).id !== source.checkpointId) {
    throw refusal("REPLIES_DISCARDED", `The replies of ${id} were discarded. Run it again, and explain the new run.`);
  }

  const { lengths, warnings } =
    given.length > 0 ? { lengths: given, warnings: [] } : await fittingLengths(peers, source, report, caller);
  for (;;) {
    try {
      const settings = { ...source.settings, protocol: "explain", explainItems, lengths } as const;
      return { ...(await planExperiment(peers, { dataset: source.dataset, settings }, caller)), source, warnings };
    } catch (error) {
      const lacksClips = error instanceof FramegaugeError && error.reason === "PLAN_IMPOSSIBLE";
      if (!lacksClips || given.length > 0 || lengths.length === 1) throw error;
      warnings.push(leftOut(lengths.pop() as number, "the dataset has too few clips for it"));
    }
  }
}

/** The default lengths whose prompts the server has room for, going by the run's own prompts. */
async function fittingLengths(
  { scorer }: Peers,
  { id, settings }: EvaluationRow,
  report: Report | undefined,
  caller: Caller,
): Promise<{ lengths: number[]; warnings: Warning[] }> {
  const { positions = 0, maxTokens = 0 } = settings;
  const room = report?.provenance.server?.contextTokens ?? Infinity;
  const { trials } = await scorer.listTrials({ id, condition: String(askedPositions(settings)[0]) }, caller);
  const perSegment = Math.max(...trials.map(({ reply }) => reply?.promptTokens ?? 0)) / positions;
  const fitting = DEFAULT_LENGTHS.filter((length) => length <= positions || length * perSegment + maxTokens <= room);
  const why = `it would not fit the server's context of ${counted(room, "token")}`;
  return {
    lengths: fitting.length > 0 ? fitting : [positions],
    warnings: DEFAULT_LENGTHS.filter((length) => !fitting.includes(length)).map((length) => leftOut(length, why)),
  };
}

function leftOut(length: number, why: string): Warning {
  return { reason: "LENGTH_LEFT_OUT", message: `A context of ${length} segments is not tried, since ${why}.` };
}
