import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { digestOf } from "../../../core/base/digest.ts";
import { checkName } from "../../../core/base/names.ts";
import { clipName, clipNamed, type Item } from "../../../core/evaluation/item.ts";
import { type DatasetSource, defaultDatasetName, type RowChoice, readDataset } from "../../../core/formats/dataset.ts";
import { readPassages } from "../../../core/formats/passages.ts";
import { inRowOrder } from "../../../core/formats/source.ts";
import type { Dataset, DatasetCheck, Problem, Warning } from "../../../protos/types.ts";
import { MediaError } from "../frames/media-error.ts";
import type { BuilderStore } from "../tables.ts";
import { BACKGROUND_PREFIX, type ContextFiles, isBackground } from "./context-files.ts";
import { type DatasetContent, saveDataset } from "./datasets.ts";
import type { RegisteredVideo } from "./videos.ts";

/** A dataset's file and videos, wherever they are stored. */
export interface DatasetFiles<Video = RegisteredVideo> {
  /** Why the table or the videos are not available. */
  problems: Problem[];
  table?: DatasetSource;
  /** Finds and checks the video that the table calls by this name. Throws a MediaError. */
  video?(name: string): Promise<Video>;
  context?: ContextFiles<Video>;
}

/** Its duration is known only where it has been decoded. */
interface FoundVideo {
  name: string;
  facts?: { duration: number };
}

interface Findings<Video> extends DatasetContent<Video> {
  problems: Problem[];
  warnings: Warning[];
}

/** Checks every row and every video, and registers the dataset if nothing is wrong. */
export async function checkDataset(
  store: BuilderStore,
  team: string,
  { name: givenName, ...rows }: RowChoice & { name?: string },
  files: DatasetFiles,
): Promise<DatasetCheck> {
  if (!files.table) return { problems: files.problems };
  const name = checkName("dataset", givenName ?? defaultDatasetName(files.table, rows.where));
  const { problems, warnings, ...content } = await examine(files, rows);
  if (problems.length > 0) return { problems };
  return { problems, dataset: await saveDataset(store, team, summarise(name, content, warnings), content) };
}

/** Reads the table and looks at each video that it names, to find every problem at once. */
export async function examine<Video extends FoundVideo>(
  files: DatasetFiles<Video>,
  rows?: RowChoice,
): Promise<Findings<Video>> {
  const { table, video } = files;
  if (!table) return { problems: files.problems, items: [], videos: [], passages: [], warnings: [] };
  const { items, problems, warnings } = await readDataset(table, rows);
  if (!video) return { problems: [...problems, ...files.problems], items, videos: [], passages: [], warnings };

  const names = new Set(items.flatMap((item) => [item.clip.video, ...backgroundsOf(item)]));
  const inspected = await inspectEach([...names].map((name) => [name, () => video(name)]));
  const ofVideos = videoProblems(items, inspected).map((problem) => ({ ...problem, file: table.name }));
  const videos = [...inspected.values()].filter((found): found is Video => !(found instanceof MediaError));
  const context = await examineContext(files.context);
  return {
    problems: [...inRowOrder([...problems, ...ofVideos]), ...context.problems],
    items,
    videos: [...videos, ...context.videos],
    passages: context.passages,
    warnings,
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

function backgroundsOf({ backgrounds = {} }: Item): string[] {
  return Object.values(backgrounds).flatMap((names) => names.map((name) => clipNamed(name).video));
}

/** A bad probe is named at every row that asks about it, and a bad background at the first row that uses it. */
function videoProblems(items: Item[], inspected: Map<string, FoundVideo | MediaError>): Problem[] {
  const problems: Problem[] = [];
  const named = new Set(items.map(({ clip }) => clip.video));
  for (const item of items) {
    const { row, clip } = item;
    const video = inspected.get(clip.video);
    if (video instanceof MediaError) {
      problems.push({ row, message: `video "${clip.video}": ${video.message}` });
    } else if (video?.facts && clip.start !== undefined && clip.start >= video.facts.duration) {
      const message = `the clip starts at ${clip.start} s, but "${clip.video}" ends at ${video.facts.duration} s`;
      problems.push({ row, message });
    }
    for (const name of backgroundsOf(item)) {
      const background = inspected.get(name);
      if (background instanceof MediaError && !named.has(name)) {
        problems.push({ row, message: `background video "${name}": ${background.message}` });
      }
      named.add(name);
    }
  }
  return problems;
}

function summarise(name: string, { items, videos, passages }: DatasetContent, warnings: Warning[]): Dataset {
  const backgrounds = videos.filter((video) => isBackground(video.name)).length;
  // By id, so that the digest depends neither on the file's format nor on the order of its rows.
  const digest = digestOf({
    items: Object.fromEntries(items.map(({ row: _row, ...item }) => [item.id, item])),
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
