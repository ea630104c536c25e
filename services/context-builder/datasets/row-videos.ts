// What a row's video adds to it, and what it finds wrong with it.

import { at, groupBy } from "../../../core/base/collections.ts";
import { counted, quote, someOf } from "../../../core/base/wording.ts";
import { clipNamed, type Item } from "../../../core/evaluation/item.ts";
import type { Entry } from "../../../core/formats/datasets/entries.ts";
import { fileProblem } from "../../../core/formats/source.ts";
import { cuesShown, readSubtitles, type SubtitleSource } from "../../../core/formats/subtitles.ts";
import { decimalIn } from "../../../core/formats/table/spelling.ts";
import type { Problem, Warning } from "../../../protos/types.ts";
import type { VideoFacts } from "../frames/inspect.ts";
import { MediaError } from "../frames/media-error.ts";
import type { ContextFiles } from "./context-files.ts";

/** Its facts are known only where it has been decoded. */
export interface FoundVideo {
  name: string;
  facts?: VideoFacts;
}

/** A row with no problem of its own. */
export type Sound = Entry & { item: Item };
type Inspected = Map<string, FoundVideo | MediaError>;

/** Its own first. */
export function videosOf({ clip, backgrounds = {} }: Item): string[] {
  return [clip.video, ...Object.values(backgrounds).flatMap((names) => names.map((name) => clipNamed(name).video))];
}

/** A bad probe is noted on every row that asks about it. A bad background is returned, for the first row that uses it. */
export function checkVideos(entries: Sound[], inspected: Inspected): Problem[] {
  for (const entry of entries) setRate(entry, inspected);
  const ofBackgrounds: Problem[] = [];
  const named = new Set<string>();
  for (const { file, item, problems } of entries) {
    const { row, clip } = item;
    const video = inspected.get(clip.video);
    if (video instanceof MediaError) {
      problems.push({ file, row, message: `video "${clip.video}": ${video.message}` });
    } else if (video?.facts && clip.start !== undefined && clip.start >= video.facts.duration) {
      const message = `the clip starts at ${clip.start} s, but "${clip.video}" ends at ${video.facts.duration} s`;
      problems.push({ file, row, message });
    }
    for (const name of problems.length > 0 ? [] : videosOf(item)) {
      const background = inspected.get(name);
      if (background instanceof MediaError && !named.has(name)) {
        ofBackgrounds.push({ file, row, message: `background video "${name}": ${background.message}` });
      }
      named.add(name);
    }
  }
  return ofBackgrounds;
}

/** A file has its own times, so `fps` counts only for a folder of frames. */
function setRate({ file, item, fps: written, problems }: Sound, inspected: Inspected): void {
  const video = inspected.get(item.clip.video);
  if (written === undefined || video instanceof MediaError || video?.facts?.kind !== "frames") return;
  const [fps = 0, known] = [decimalIn(written), video.facts.fps];
  if (fps > 0 && (known ?? fps) === fps) {
    video.facts = { ...video.facts, fps, duration: video.facts.frameCount / fps };
    if (fps !== 1) item.fps = fps;
    return;
  }
  const message =
    fps > 0 ? `An earlier row gives this folder ${known} frames a second.` : `${quote(written)} is no frame rate.`;
  problems.push({ file, row: item.row, field: "fps", message });
}

export async function addSubtitles(
  entries: Sound[],
  inspected: Inspected,
  open: ContextFiles<unknown>["subtitles"],
): Promise<{ problems: Problem[]; warnings: Warning[] }> {
  if (!open || entries.length === 0) return { problems: [], warnings: [] };
  const byFile = groupBy(
    entries.filter(({ subtitles }) => subtitles),
    ({ subtitles }) => subtitles?.file ?? "",
  );
  const missing: string[] = [];
  for (const [name, rows] of byFile) {
    const file = await open(name);
    if (!file) missing.push(name);
    try {
      const spans = file ? readSubtitles(file) : [];
      for (const { item, subtitles } of rows) {
        const video = inspected.get(item.clip.video);
        const facts = video instanceof MediaError ? undefined : video?.facts;
        if (facts) item.subtitles = cuesShown(spans, subtitles as SubtitleSource, facts);
      }
    } catch (error) {
      for (const { problems } of rows) problems.push(fileProblem({ name, bytes: new Uint8Array() }, error));
    }
  }
  if (missing.length === byFile.size) {
    const cause =
      missing.length > 0
        ? `The folder holds none of them, such as ${quote(at(missing, 0))}.`
        : "Only Video-MME and LongVideoBench have them.";
    return { problems: [{ field: "subtitles", message: cause }], warnings: [] };
  }
  const message = `${counted(missing.length, "video has", "videos have")} no subtitles: ${someOf(missing)}.`;
  return { problems: [], warnings: missing.length > 0 ? [{ reason: "SUBTITLES_MISSING", message }] : [] };
}
