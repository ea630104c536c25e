import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import pLimit, { type LimitFunction } from "p-limit";
import { at, groupBy } from "../../../core/base/collections.ts";
import type { ClipRequest } from "../../../core/evaluation/plan.ts";
import { sampleSpan } from "../../../core/evaluation/sampling.ts";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import type { Frame } from "../../../protos/types.ts";
import { withCacheSource } from "./cache-source.ts";
import { decodeRecipe } from "./decode.ts";
import { frameFolderRecipe } from "./frame-folder.ts";
import { type FrameIndex, openFrameIndex } from "./frame-index.ts";
import { evenTimes, openVideo, type VideoFacts, videoStamp } from "./inspect.ts";
import { MediaError } from "./media-error.ts";
import { type Extraction, type Size, type Source, sizeName, type Timeline, timesOf, type Wanted } from "./source.ts";

export interface StoredVideo extends VideoFacts {
  /** Provides a local copy. Called only when something must be decoded. */
  withFile<T>(use: (path: string) => Promise<T>): Promise<T>;
}

export interface SampledClip {
  frames: Frame[];
  /** The clip has fewer frames than were asked for, so some frames appear more than once. */
  repeated: boolean;
  /** A budget used a different number of frames than predicted. */
  miscounted: boolean;
  /** The decoder met errors somewhere in the video: frames may have been lost or patched up. */
  damaged: boolean;
}

export interface FrameStore {
  /**
   * One result for each request. If the packet index is correct, the video is decoded at most once. A fault of the
   * video is returned as a result. Any other fault, and an abort, is thrown.
   */
  clips(
    team: string,
    video: StoredVideo,
    requests: ClipRequest[],
    signal: AbortSignal,
  ): Promise<(SampledClip | MediaError)[]>;
}

/** One frame at one size. */
interface Shot extends Size {
  index: number;
}

/** What one call has learnt of its video so far. */
interface Job {
  video: StoredVideo;
  requests: ClipRequest[];
  index: FrameIndex;
  timeline: Timeline | undefined;
  /** Keyed by `shotName`. */
  hashes: Map<string, string>;
  signal: AbortSignal;
}

const FRAMES_AT_ONCE = 8;
/** About a minute. Skimming starts three more processes, which is not worth it for a shorter video. */
const FEWEST_FRAMES_TO_SKIM = 1500;

export function createFrameStore({ blobs, concurrency }: { blobs: Blobs; concurrency: number }): FrameStore {
  const decodes = pLimit(concurrency);
  const turns = new Map<string, LimitFunction>();

  async function sample(
    team: string,
    video: StoredVideo,
    requests: ClipRequest[],
    signal: AbortSignal,
  ): Promise<(SampledClip | MediaError)[]> {
    const recipe = await (video.kind === "file" ? decodeRecipe(video) : frameFolderRecipe());
    const index = openFrameIndex(blobs, team, video.digest, recipe);
    const job: Job = { video, requests, index, timeline: await index.timeline(), hashes: new Map(), signal };
    let fault = new MediaError("The video gives other frames each time that it is decoded.");
    try {
      if (!job.timeline || (await missingShots(job, job.timeline)).length > 0) {
        await inTurn(decodes, signal, () => video.withFile((path) => extractMissing(job, path)));
      }
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof MediaError)) throw error;
      fault = error;
    }
    const { timeline } = job;
    const times = timesOf(timeline?.stamps ?? [], video);
    return requests.map((request) => (timeline && clipOf(request, times, job, timeline.damaged)) ?? fault);
  }

  const store: FrameStore = {
    async clips(team, video, requests, signal) {
      if (requests.length === 0) return [];
      const key = `${team}/${video.digest}`;
      const turn = turns.get(key) ?? pLimit(1);
      turns.set(key, turn);
      // One signal may well serve hundreds of waiting calls.
      setMaxListeners(0, signal);
      const results = inTurn(turn, signal, () => sample(team, video, requests, signal));
      void turn(() => turn.pendingCount === 0 && turns.delete(key));
      return results;
    },
  };
  return withCacheSource(store, blobs);
}

/** Waits for a free slot. An abort ends the wait at once, but work that has begun is left to stop by itself. */
function inTurn<T>(limit: LimitFunction, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const leave = (): void => reject(signal.reason);
    signal.addEventListener("abort", leave);
    limit(() => {
      signal.removeEventListener("abort", leave);
      signal.throwIfAborted();
      return work();
    }).then(resolve, reject);
  });
}

async function extractMissing(job: Job, path: string): Promise<void> {
  const { video, requests, index, signal } = job;
  // Frames of other content must never be stored under this digest.
  const changed = new MediaError("The video has changed since it was checked.");
  const stamp = await videoStamp(path);
  const { source } = await openVideo(path, signal, video);
  if ((await source.digest()) !== video.digest) throw changed;

  async function keep({ timeline, jpeg }: Extraction): Promise<void> {
    if ((await videoStamp(path)) !== stamp) throw changed;
    if (job.timeline && !isDeepStrictEqual(job.timeline.stamps, timeline.stamps)) return;
    if (!job.timeline) await index.saveTimeline(timeline);
    job.timeline ??= timeline;
    await eachShot(await missingShots(job, timeline), async (shot) => {
      const content = await jpeg(shot, shot.index);
      if (content) job.hashes.set(shotName(shot), await index.saveFrame(shot, shot.index, content));
    });
  }

  const shots = job.timeline ? await missingShots(job, job.timeline) : await guessShots(job, source);
  if (video.frameCount >= FEWEST_FRAMES_TO_SKIM && !job.timeline?.damaged)
    await source.skim?.(bySize(shots, requests), keep);
  if (!job.timeline) await source.extract(bySize(shots, requests), undefined, keep);
  const missing = job.timeline ? await missingShots(job, job.timeline) : [];
  if (missing.length > 0) await source.extract(bySize(missing, requests), job.timeline, keep);
}

/** The frames that will be wanted if the packet index is right. It is read again only where the times need it. */
async function guessShots({ video, requests }: Job, source: Source): Promise<Shot[]> {
  const byCount = ({ start, end, sampling }: ClipRequest): boolean =>
    start === undefined && end === undefined && sampling?.source !== "cache" && !sampling?.isRate;
  const times =
    video.evenlyTimed || requests.every(byCount) ? evenTimes(video) : timesOf((await source.survey()).stamps, video);
  return shotsOf(requests, (request) => sampleSpan(times, request, video.duration));
}

/** The wanted frames that are not stored. Notes the hashes of those that are. */
async function missingShots({ video, requests, index, hashes }: Job, { stamps }: Timeline): Promise<Shot[]> {
  const times = timesOf(stamps, video);
  const isMissing = (shot: Shot): boolean => !hashes.has(shotName(shot));
  const unknown = shotsOf(requests, (request) => sampleSpan(times, request, video.duration)).filter(isMissing);
  await eachShot(unknown, async (shot) => {
    const hash = await index.frame(shot, shot.index);
    if (hash) hashes.set(shotName(shot), hash);
  });
  return unknown.filter(isMissing);
}

/** Tries every shot before it throws, so that one bad picture fails only the clips that show it. */
async function eachShot(shots: Shot[], work: (shot: Shot) => Promise<void>): Promise<void> {
  const limit = pLimit(FRAMES_AT_ONCE);
  const results = await Promise.allSettled(shots.map((shot) => limit(work, shot)));
  const faults = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  if (faults.length > 0) throw faults.find((fault) => !(fault instanceof MediaError)) ?? faults[0];
}

function shotsOf(requests: ClipRequest[], indicesOf: (request: ClipRequest) => number[]): Shot[] {
  const shots = requests.flatMap((request) =>
    indicesOf(request).map((index) => ({ width: request.width, height: request.height, index })),
  );
  return [...new Map(shots.map((shot) => [shotName(shot), shot])).values()];
}

/** Every size that a request names, even one without shots: a decode is also how an empty span is confirmed. */
function bySize(shots: Shot[], requests: ClipRequest[]): Wanted[] {
  const groups = groupBy(shots, sizeName);
  return [...groupBy(requests, sizeName)].map(([name, alike]) => {
    const { width, height } = at(alike, 0);
    return { width, height, indices: (groups.get(name) ?? []).map(({ index }) => index) };
  });
}

function shotName(shot: Shot): string {
  return `${sizeName(shot)} ${shot.index}`;
}

/** Undefined when one of the clip's frames could not be extracted. */
function clipOf(
  request: ClipRequest,
  times: number[],
  { video, hashes }: Job,
  damaged: boolean,
): SampledClip | MediaError | undefined {
  const indices = sampleSpan(times, request, video.duration);
  if (indices.length === 0) {
    const end = request.end === undefined ? "the end" : `${request.end} s`;
    return new MediaError(
      `No frame lies between ${request.start ?? 0} s and ${end}. The video's last frame is at ${times.at(-1)} s.`,
    );
  }
  const frames: Frame[] = [];
  for (const index of indices) {
    const hash = hashes.get(shotName({ ...request, index }));
    if (!hash) return undefined;
    frames.push({ hash, index, time: at(times, index) });
  }
  return {
    frames,
    repeated: new Set(indices).size < indices.length,
    miscounted: indices.length !== request.frames,
    damaged,
  };
}
