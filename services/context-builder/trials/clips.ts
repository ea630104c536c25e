import type { ClipRequest } from "../../../core/evaluation/plan.ts";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { loadDataset } from "../datasets/datasets.ts";
import type { WithLocalFile } from "../datasets/local-files.ts";
import { isCurrent, rememberedFacts } from "../datasets/videos.ts";
import { ClipSupply, type Extract } from "../frames/clip-supply.ts";
import type { GetClip } from "../frames/context-clips.ts";
import { contextClips, footageOf } from "../frames/context-clips.ts";
import type { FrameStore, StoredVideo } from "../frames/frame-store.ts";
import { inspectAgain } from "../frames/inspect.ts";
import { MediaError } from "../frames/media-error.ts";
import type { Mp4Store } from "../frames/mp4-store.ts";
import type { BuilderStore } from "../tables.ts";

export interface BuildTools {
  store: BuilderStore;
  blobs: Blobs;
  frames: FrameStore;
  mp4s: Mp4Store;
  withLocalFile: WithLocalFile;
  videosAtOnce: number;
}

/** Starts to extract these clips of a dataset. */
export function supplyClips(
  tools: BuildTools,
  { planInput, videos }: Awaited<ReturnType<typeof loadDataset>>,
  wanted: ClipRequest[],
  { team, signal }: Caller,
): { supply: ClipSupply; clipOf: GetClip } {
  const { store, blobs, frames, videosAtOnce } = tools;
  const byName = new Map(videos.map((video) => [video.name, video]));
  const extract: Extract = async (name, requests) => {
    signal.throwIfAborted();
    const video = byName.get(name);
    if (!video) throw new RangeError(`The dataset has no video "${name}"`);
    const withFile: StoredVideo["withFile"] = (use) => tools.withLocalFile(video, { team, signal }, use);
    const place = { team, path: `digest:${video.facts.digest}`, stamp: "" };
    const facts = isCurrent(video.facts)
      ? video.facts
      : await rememberedFacts(store, place, () => withFile((path) => inspectAgain(path, video.facts, signal))).catch(
          // Its stored frames may outlive the file.
          (error: unknown) => (error instanceof MediaError ? video.facts : Promise.reject(error)),
        );
    return frames.clips(team, { ...facts, withFile }, requests, signal);
  };
  const supply = new ClipSupply(footageOf(wanted), extract, videosAtOnce);
  const clipOf = contextClips((clip) => supply.get(clip), planInput.videos, blobs, team);
  return { supply, clipOf };
}
