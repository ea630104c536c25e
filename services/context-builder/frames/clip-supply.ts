import pLimit from "p-limit";
import { at, groupBy } from "../../../core/base/collections.ts";
import { someOf } from "../../../core/base/wording.ts";
import { clipName } from "../../../core/evaluation/item.ts";
import type { ClipRequest } from "../../../core/evaluation/plan.ts";
import type { Clip, Warning } from "../../../protos/types.ts";
import type { SampledClip } from "./frame-store.ts";
import { MediaError } from "./media-error.ts";

type Extracted = SampledClip | MediaError;
export type Extract = (video: string, requests: ClipRequest[]) => Promise<Extracted[]>;

const FLAWS = [
  { flaw: "repeated", reason: "REPEATED_FRAMES", lead: "Some clips have too few frames, so frames are repeated" },
  {
    flaw: "damaged",
    reason: "DAMAGED_VIDEOS",
    lead: "Some clips decode with errors, so frames may be lost or patched",
  },
  {
    flaw: "miscounted",
    reason: "FRAMES_MISCOUNTED",
    lead: "Some clips gave other numbers of frames than their index promised, so their budgets cost more or less than stated",
  },
] as const;

/**
 * Extracts every clip that an evaluation needs, one pass a video, in the order of first need. It asks for only a few
 * videos at a time, so that a huge evaluation leaves room in the decoders' queue for a small one.
 */
export class ClipSupply {
  readonly #clips = new Map<string, { name: string; extracted: Promise<Extracted> }>();

  constructor(requests: ClipRequest[], extract: Extract, videosAtOnce: number) {
    const limit = pLimit(videosAtOnce);
    const distinct = new Map(requests.map((request) => [keyOf(request), request]));
    for (const [video, wanted] of groupBy(distinct.values(), (request) => request.video)) {
      const pass = limit(() => extract(video, wanted));
      for (const [index, request] of wanted.entries()) {
        const extracted = pass.then((results) => at(results, index));
        // A failure is thrown when the clip is requested, which may never happen.
        extracted.catch(() => undefined);
        this.#clips.set(keyOf(request), { name: clipName(request), extracted });
      }
    }
  }

  /** The clip, or a message that says why it is not available. */
  async get(request: ClipRequest): Promise<Clip | string> {
    const extracted = await this.#clips.get(keyOf(request))?.extracted;
    if (!extracted) throw new RangeError(`${clipName(request)} was not asked for`);
    if (extracted instanceof MediaError) return `video "${request.video}": ${extracted.message}`;
    const { video, width, height } = request;
    return { video, frames: extracted.frames, size: { width, height } };
  }

  async warnings(): Promise<Warning[]> {
    const clips = await Promise.all(
      [...this.#clips.values()].map(async ({ name, extracted }) => ({ name, clip: await extracted })),
    );
    return FLAWS.flatMap(({ flaw, reason, lead }) => {
      const names = clips.filter(({ clip }) => !(clip instanceof MediaError) && clip[flaw]).map(({ name }) => name);
      return names.length > 0 ? [{ reason, message: `${lead}: ${someOf([...new Set(names)].sort())}.` }] : [];
    });
  }
}

function keyOf({ video, start, end, frames, width, height, sampling }: ClipRequest): string {
  return JSON.stringify([video, start, end, frames, width, height, sampling]);
}
