import { at } from "../../../core/base/collections.ts";
import { parseAuxiliaryId } from "../../../core/evaluation/model-roles.ts";
import { planEvaluation } from "../../../core/protocols/plan.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { CallsRequested } from "../../../protos/types.ts";
import { loadDataset } from "../datasets/datasets.ts";
import { clipsUsed } from "./batches.ts";
import { type BuildTools, supplyClips } from "./clips.ts";
import { withMp4s } from "./mp4-delivery.ts";

/** Makes again what these calls show, where it is lost or damaged. The caller finds out whether that worked. */
export async function restoreFrames(tools: BuildTools, batch: CallsRequested, caller: Caller): Promise<void> {
  const { store, mp4s } = tools;
  const { team, signal } = caller;
  const build = await store.db
    .selectFrom("builds")
    .select(["source", "choices"])
    .where("evaluation", "=", parseAuxiliaryId(batch.evaluation.id).owner)
    .executeTakeFirst();
  if (!build?.source) return;
  const dataset = await loadDataset(store, team, build.source.dataset);
  const { plan } = planEvaluation({ ...dataset.planInput, choices: build.choices ?? undefined }, build.source.settings);
  const shown = new Set(
    batch.calls.flatMap(({ messages }) => clipsUsed(messages).map((clip) => at(batch.clips, clip).video)),
  );
  const wanted = plan.groups.flatMap(({ clips }) => clips.filter(({ video }) => shown.has(video)));
  await Promise.all(wanted.map(supplyClips(tools, dataset, wanted, caller).clipOf));
  if (batch.calls.some(({ mp4 }) => mp4))
    await withMp4s(
      { batches: [batch], failed: [] },
      (content) => mp4s(team, content, signal),
      build.source.hasTrueTimes,
    );
}
