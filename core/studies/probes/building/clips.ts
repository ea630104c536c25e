// The steps that choose clips, before any model is called.
import type { Frame } from "../../../../protos/types.ts";
import { dropped, fault, type Loss, sift, type Tally } from "./funnel.ts";
import { type Look, looksLike } from "./pictures.ts";
import type { BuildSettings } from "./settings.ts";

export interface Span {
  video: string;
  start: number;
  end: number;
}

export interface ProbeClip extends Span {
  frames: Frame[];
}

/** Measuring stops at the first step that a clip fails, so the measures of later steps may be 0 and empty. */
export interface MeasuredClip extends ProbeClip {
  /** Why its video or its frames could not be read. */
  failure?: string;
  motion: number;
  sharpness: number;
  looks: Look[];
}

export function tooShort({ start, end }: Span, { minClipSeconds }: BuildSettings): Loss | undefined {
  return end - start < minClipSeconds ? dropped(`It lasts ${end - start} s, under ${minClipSeconds} s.`) : undefined;
}

export function tooStill({ motion }: MeasuredClip, { minMotion }: BuildSettings): Loss | undefined {
  return motion < minMotion
    ? dropped(`It is static: its motion is ${motion.toFixed(4)}, under ${minMotion}.`)
    : undefined;
}

function tooBlurry({ sharpness }: MeasuredClip, { minSharpness }: BuildSettings): Loss | undefined {
  const reason = `It is blurry: its sharpness is ${sharpness.toFixed(3)}, under ${minSharpness}.`;
  return sharpness < minSharpness ? dropped(reason) : undefined;
}

export async function chooseClips(all: MeasuredClip[], settings: BuildSettings, tally: Tally): Promise<ProbeClip[]> {
  const cut = await sift(
    tally,
    "cut",
    all,
    all.map((clip) => (clip.failure ? fault(clip.failure) : (tooShort(clip, settings) ?? clip))),
  );
  const moving = await sift(
    tally,
    "motion",
    cut,
    cut.map((clip) => tooStill(clip, settings) ?? clip),
  );
  const sharp = await sift(
    tally,
    "sharpness",
    moving,
    moving.map((clip) => tooBlurry(clip, settings) ?? clip),
  );
  const distinct = await sift(
    tally,
    "duplicates",
    sharp,
    settings.keepDuplicates ? sharp : await withoutDuplicates(sharp),
  );
  return distinct.map(({ video, start, end, frames }) => ({ video, start, end, frames }));
}

/** Among duplicates the longest clip is kept, since the others may be parts of it. */
async function withoutDuplicates(clips: MeasuredClip[]): Promise<(MeasuredClip | Loss)[]> {
  const kept: MeasuredClip[] = [];
  const losses = new Map<MeasuredClip, Loss>();
  for (const clip of clips.toSorted((a, b) => b.end - b.start - (a.end - a.start))) {
    const original = kept.find(({ looks }) => looksLike(clip.looks, looks));
    if (original)
      losses.set(clip, dropped(`It looks like "${original.video}" from ${original.start} s to ${original.end} s.`));
    else kept.push(clip);
    // Yields to the event loop, since thousands of clips take long enough for a lease to expire.
    await new Promise(setImmediate);
  }
  return clips.map((clip) => losses.get(clip) ?? clip);
}
