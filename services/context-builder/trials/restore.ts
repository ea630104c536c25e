import { at } from "../../../core/base/collections.ts";
import { parseAuxiliaryId } from "../../../core/evaluation/model-roles.ts";
import { planEvaluation } from "../../../core/protocols/plan.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { RestoreFramesRequest } from "../../../protos/types.ts";
import { loadDataset } from "../datasets/datasets.ts";
import { clipsUsed } from "./batches.ts";
import { type BuildTools, supplyClips } from "./clips.ts";
import { withMp4s } from "./mp4-delivery.ts";

/** Makes again what a call shows, where it is lost or damaged. The caller finds out whether that worked. */
export async function restoreFrames(
  tools: BuildTools,
  { id, clips, messages, asMp4 }: RestoreFramesRequest,
  caller: Caller,
): Promise<void> {
  const { store, mp4s } = tools;
  const { team, signal } = caller;
  const build = await store.db
    .selectFrom("builds")
    .select(["source", "choices"])
    .where("evaluation", "=", parseAuxiliaryId(id).owner)
    .executeTakeFirst();
  if (!build?.source) return;
  const dataset = await loadDataset(store, team, build.source.dataset);
  const { plan } = planEvaluation({ ...dataset.planInput, choices: build.choices ?? undefined }, build.source.settings);
  const shown = new Set(clipsUsed(messages).map((clip) => at(clips, clip).video));
  const wanted = plan.groups.flatMap((group) => group.clips.filter(({ video }) => shown.has(video)));
  await Promise.all(wanted.map(supplyClips(tools, dataset, wanted, caller).clipOf));
  const batches = asMp4 ? [{ clips, calls: [{ id: "", messages }], texts: [] }] : [];
  await withMp4s({ batches, failed: [] }, (content) => mp4s(team, content, signal), build.source.hasTrueTimes);
}
