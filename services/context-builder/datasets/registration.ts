import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { digestOf } from "../../../core/base/digest.ts";
import { checkName } from "../../../core/base/names.ts";
import { clipName } from "../../../core/evaluation/item.ts";
import {
  type DatasetSource,
  defaultDatasetName,
  type RowChoice,
  readRows,
  settleRows,
} from "../../../core/formats/dataset.ts";
import type { Elsewhere } from "../../../core/formats/datasets/format.ts";
import { readPassages } from "../../../core/formats/passages.ts";
import { isSlight } from "../../../core/formats/table/size.ts";
import { callInProcess } from "../../../platform/jobs/threads.ts";
import type { Dataset, DatasetCheck, Problem, UnknownTable, Warning } from "../../../protos/types.ts";
import { MediaError } from "../frames/media-error.ts";
import type { BuilderStore } from "../tables.ts";
import { BACKGROUND_PREFIX, type ContextFiles, isBackground } from "./context-files.ts";
import { type DatasetContent, saveDataset } from "./datasets.ts";
import { addSubtitles, checkVideos, type FoundVideo, type Sound, videosOf } from "./row-videos.ts";
import type { RegisteredVideo } from "./videos.ts";

/** A dataset's file and videos, wherever they are stored. */
export interface DatasetFiles<Video = RegisteredVideo> {
  /** Why the table or the videos are not available. */
  problems: Problem[];
  table?: DatasetSource;
  /** Finds and checks the video that the table calls by this name. Throws a MediaError. */
  video?(name: string, elsewhere?: Elsewhere): Promise<Video>;
  context?: ContextFiles<Video>;
}

interface Findings<Video> extends DatasetContent<Video> {
  problems: Problem[];
  warnings: Warning[];
  unknownTable?: UnknownTable;
}

/** Checks every row and every video, and registers the dataset if nothing is wrong. */
export async function checkDataset(
  store: BuilderStore,
  team: string,
  { name: givenName, ...rows }: RowChoice & { name?: string },
  files: DatasetFiles,
  signal: AbortSignal,
): Promise<DatasetCheck> {
  if (!files.table) return { problems: files.problems };
  const name = checkName("dataset", givenName ?? defaultDatasetName(files.table, rows.where));
  const { problems, warnings, unknownTable, ...content } = await examine(files, signal, rows);
  if (problems.length > 0) return { problems, unknownTable };
  return { problems, dataset: await saveDataset(store, team, summarise(name, content, warnings), content) };
}

/** Reads the table and looks at each video that it names, to find every problem at once. */
export async function examine<Video extends FoundVideo>(
  files: DatasetFiles<Video>,
  signal: AbortSignal,
  rows?: RowChoice,
): Promise<Findings<Video>> {
  const { table, video } = files;
  if (!table) return { problems: files.problems, items: [], videos: [], passages: [], warnings: [] };
  const read = await (isSlight(table) ? readRows(table, rows) : callInProcess("readRows", [table, rows], signal));
  const sound = read.entries.filter((entry): entry is Sound => entry.item !== undefined && entry.problems.length === 0);
  const places = new Map(sound.flatMap(({ item, elsewhere }) => videosOf(item).map((name) => [name, elsewhere])));
  const inspected = await inspectEach(
    video ? [...places].map(([name, elsewhere]) => [name, () => video(name, elsewhere)]) : [],
  );
  const ofBackgrounds = checkVideos(sound, inspected);
  const ofSubtitles = await addSubtitles(sound, inspected, files.context?.subtitles);
  const { items, problems, warnings } = settleRows(table, read, rows);
  if (!video) return { problems: [...problems, ...files.problems], items, videos: [], passages: [], warnings };

  const used = new Set(items.flatMap(videosOf));
  const videos = [...inspected].flatMap(([name, found]) =>
    found instanceof MediaError || !used.has(name) ? [] : [found],
  );
  const context = await examineContext(files.context);
  const superseded = files.context?.subtitles ? "SUBTITLES_NOT_SENT" : "";
  return {
    problems: [...problems, ...ofBackgrounds, ...ofSubtitles.problems, ...context.problems],
    items,
    videos: [...videos, ...context.videos],
    unknownTable: read.unknownTable,
    passages: context.passages,
    warnings: [...warnings.filter(({ reason }) => reason !== superseded), ...ofSubtitles.warnings],
  };
}

export async function inspectEach<Video>(
  finders: [string, () => Promise<Video>][],
): Promise<Map<string, Video | MediaError>> {
  const inspect = async ([name, find]: [string, () => Promise<Video>]): Promise<[string, Video | MediaError]> => {
    try {
      return [name, await find()];
    } catch (error) {
      if (error instanceof MediaError) return [name, error];
      throw error;
    }
  };
  return new Map(await pLimit(availableParallelism()).map(finders, inspect));
}

async function examineContext<Video extends FoundVideo>(
  files: ContextFiles<Video> = { problems: [], backgrounds: new Map() },
): Promise<Omit<Findings<Video>, "items" | "warnings">> {
  const { passages = [], problems = [] } = files.passages ? readPassages(files.passages) : {};
  const videos: Video[] = [];
  for (const [name, found] of await inspectEach([...files.backgrounds])) {
    if (found instanceof MediaError) problems.push({ message: `background video "${name}": ${found.message}` });
    else videos.push({ ...found, name: BACKGROUND_PREFIX + name });
  }
  return { problems: [...files.problems, ...problems], videos, passages };
}

function summarise(name: string, { items, videos, passages }: DatasetContent, warnings: Warning[]): Dataset {
  const backgrounds = videos.filter((video) => isBackground(video.name)).length;
  // `groupStructure` is left out, so that the digests of 0.1.0 stand.
  // By id, so that the digest depends neither on the file's format nor on the order of its rows.
  const digest = digestOf({
    items: Object.fromEntries(items.map(({ row: _row, groupStructure: _structure, ...item }) => [item.id, item])),
    videos: Object.fromEntries(videos.map((video) => [video.name, video.facts.digest])),
    ...(passages.length > 0 && { passages }),
  });
  return {
    id: `ds-${digestOf([name, digest]).slice(0, 16)}`,
    name,
    digest,
    items: items.length,
    clips: new Set(items.map(({ clip }) => clipName(clip))).size,
    videos: videos.length - backgrounds,
    ...(backgrounds > 0 && { backgrounds }),
    ...(passages.length > 0 && { passages: passages.length }),
    tasks: [...new Set(items.map(({ task }) => task))].sort(),
    warnings,
    createTime: new Date().toISOString(),
  };
}
