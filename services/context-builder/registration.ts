import { readFile, stat } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { isAbsolute, join, parse } from "node:path";
import pLimit from "p-limit";
import { digestOf } from "../../core/digest.ts";
import { readDataset } from "../../core/formats/dataset.ts";
import { clipName, type Item } from "../../core/item.ts";
import { checkName } from "../../core/names.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import type { CreateDatasetRequest, Dataset, DatasetCheck, Problem, Warning } from "../../protos/types.ts";
import { saveDataset } from "./datasets.ts";
import { MediaError } from "./media/media-error.ts";
import type { BuilderStore } from "./tables.ts";
import { currentFacts, type RegisteredVideo } from "./videos.ts";

type Inspected = Map<string, RegisteredVideo | MediaError>;

/** Checks every row and every video, and registers the dataset if nothing is wrong. */
export async function checkDataset(
  store: BuilderStore,
  request: CreateDatasetRequest,
  caller: Caller,
): Promise<DatasetCheck> {
  const { path, videos: folder } = request;
  const name = checkName("dataset", request.name ?? parse(path).name);
  const [fileProblems, folderProblems] = await Promise.all([checkPath(path, "file"), checkPath(folder, "folder")]);
  if (fileProblems.length > 0) return { problems: [...fileProblems, ...folderProblems] };

  const { items, problems, warnings } = await readDataset({ name: path, bytes: await readFile(path) });
  if (folderProblems.length > 0) return { problems: [...problems, ...folderProblems] };

  const inspected = await inspectAll(store, items, folder, caller);
  const all = [...problems, ...videoProblems(items, inspected).map((problem) => ({ ...problem, file: path }))];
  if (all.length > 0) return { problems: all.sort((a, b) => (a.row ?? 0) - (b.row ?? 0)) };

  const videos = [...inspected.values()] as RegisteredVideo[];
  const dataset = await saveDataset(store, caller.team, summarise(name, items, videos, warnings), items, videos);
  return { problems: [], dataset };
}

async function checkPath(path: string, kind: "file" | "folder"): Promise<Problem[]> {
  if (!isAbsolute(path)) return [{ file: path, message: "the server needs an absolute path" }];
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => error);
  if (found instanceof Error) {
    return [
      { file: path, message: found.code === "ENOENT" ? `there is no such ${kind}` : `cannot be read (${found.code})` },
    ];
  }
  const rightKind = kind === "file" ? found.isFile() : found.isDirectory();
  return rightKind ? [] : [{ file: path, message: `this is not a ${kind}` }];
}

function backgroundsOf({ backgrounds = {} }: Item): string[] {
  return Object.values(backgrounds).flat();
}

async function inspectAll(store: BuilderStore, items: Item[], folder: string, caller: Caller): Promise<Inspected> {
  const names = new Set(items.flatMap((item) => [item.clip.video, ...backgroundsOf(item)]));
  const inspect = async (name: string): Promise<[string, RegisteredVideo | MediaError]> => {
    const path = join(folder, name);
    try {
      return [name, { name, path, facts: await currentFacts(store, caller.team, path, caller.signal) }];
    } catch (error) {
      if (error instanceof MediaError) return [name, error];
      throw error;
    }
  };
  return new Map(await pLimit(availableParallelism()).map(names, inspect));
}

/** A bad probe is named at every row that asks about it, and a bad background at the first row that uses it. */
function videoProblems(items: Item[], inspected: Inspected): Problem[] {
  const problems: Problem[] = [];
  const named = new Set(items.map(({ clip }) => clip.video));
  for (const item of items) {
    const { row, clip } = item;
    const video = inspected.get(clip.video);
    if (video instanceof MediaError) {
      problems.push({ row, message: `video "${clip.video}": ${video.message}` });
    } else if (video && clip.start !== undefined && clip.start >= video.facts.duration) {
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

function summarise(name: string, items: Item[], videos: RegisteredVideo[], warnings: Warning[]): Dataset {
  // By id, so that the digest depends neither on the file's format nor on the order of its rows.
  const digest = digestOf({
    items: Object.fromEntries(items.map(({ row: _row, ...item }) => [item.id, item])),
    videos: Object.fromEntries(videos.map((video) => [video.name, video.facts.digest])),
  });
  return {
    id: `ds-${digestOf([name, digest]).slice(0, 16)}`,
    name,
    digest,
    items: items.length,
    clips: new Set(items.map(({ clip }) => clipName(clip))).size,
    videos: videos.length,
    tasks: [...new Set(items.map(({ task }) => task))].sort(),
    warnings,
    createTime: new Date().toISOString(),
  };
}
