import { at } from "../../../core/base/collections.ts";
import { digestOf } from "../../../core/base/digest.ts";
import { checkName } from "../../../core/base/names.ts";
import { sum } from "../../../core/statistics/summary.ts";
import { type Design, designSweep } from "../../../core/studies/sweep/design.ts";
import { mergeWarnings } from "../../../core/studies/sweep/report.ts";
import { json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { CreateSweepRequest, Dataset, SweepEstimate } from "../../../protos/types.ts";
import { type ApiCaller, mintId } from "../auth/caller.ts";
import { type Experiment, planExperiment, recordEvaluation, requireServer } from "../evaluations/lifecycle.ts";
import { checkCap } from "../evaluations/spending.ts";
import { type CheckpointRow, findCheckpoint } from "../models/checkpoints.ts";
import { requireRoles, servingsOf } from "../models/model-roles.ts";
import type { ApiStore } from "../tables.ts";

interface PlannedSweep extends Design {
  name: string;
  dataset: Dataset;
  /** One for each variant. */
  experiments: Experiment[];
  digest: string;
}

async function planSweep(peers: Peers, request: CreateSweepRequest, caller: Caller): Promise<PlannedSweep> {
  const design = designSweep(request);
  const dataset = await peers["context-builder"].getDataset({ id: request.dataset }, caller);
  const name = checkName("sweep", request.name ?? dataset.name);
  const experiments: Experiment[] = [];
  for (const settings of design.variants) {
    experiments.push(await planExperiment(peers, { dataset: dataset.id, settings }, caller));
  }
  const settings = experiments.map(({ estimate }) => estimate.settings);
  const digest = digestOf([name, dataset.id, settings, design.runs, design.panels]);
  return { ...design, name, dataset, experiments, digest };
}

/** The sweep's checkpoints need not have been posted yet. */
export async function estimateSweep(peers: Peers, request: CreateSweepRequest, caller: Caller): Promise<SweepEstimate> {
  const { dataset, variants, experiments, digest, ...design } = await planSweep(peers, request, caller);
  const { counts } = await peers["context-builder"].countRequests({ dataset: dataset.id, variants }, caller);
  const planned = design.runs.map(({ label, variant }) => ({
    label,
    ...at(experiments, variant).estimate,
    ...at(counts, variant),
  }));
  const runs = planned.map(({ label, trials, requests, framesSent }) => ({ label, trials, requests, framesSent }));
  const total = (field: "trials" | "requests" | "framesSent"): number => sum(runs.map((run) => run[field]));
  return {
    digest,
    runs,
    trials: total("trials"),
    requests: total("requests"),
    framesSent: total("framesSent"),
    warnings: [...dataset.warnings, ...mergeWarnings(planned)],
  };
}

/** Commits the sweep and its evaluations together, so a failed start leaves nothing running. Returns the sweep's id. */
export async function startSweep(
  store: ApiStore,
  peers: Peers,
  request: CreateSweepRequest,
  caller: ApiCaller,
): Promise<string> {
  const { team } = caller;
  const { name, dataset, digest, experiments, panels, ...design } = await planSweep(peers, request, caller);
  const targets = new Map<string, { row: CheckpointRow; serves: string | undefined }>();
  const runs: (Design["runs"][number] & { row: CheckpointRow; serves: string | undefined; mintedId: string })[] = [];
  for (const run of design.runs) {
    const row = await findCheckpoint(store.db, team, run.model, run.checkpoint);
    const target = targets.get(row.id) ?? { row, serves: await requireServer(peers, row, caller) };
    targets.set(row.id, target);
    runs.push({ ...run, ...target, mintedId: mintId() });
  }

  const { spendingCap, skipPreflight } = request;
  const { settings } = at(experiments, 0).estimate;
  for (const { row } of targets.values()) {
    checkCap(spendingCap, await servingsOf(store.db, row, settings));
    await requireRoles(store.db, peers, settings, caller, row);
  }

  const id = `sw-${caller.mintedId ?? mintId()}`;
  const listed = runs.map(({ label, size, mintedId }) => ({ label, size, evaluation: `ev-${mintedId}` }));
  await store.transaction(async (db, publish) => {
    const isNew = await db
      .insertInto("sweeps")
      .values({ id, team, name, dataset: dataset.id, digest, runs: json(listed), panels: json(panels) })
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst();
    for (const { row, variant, serves, mintedId } of isNew ? runs : []) {
      const terms = { mintedId, serves, skipPreflight, spendingCap, capSharedAs: id };
      await recordEvaluation(db, publish, row, at(experiments, variant), terms);
    }
  });
  return id;
}
