// Finds a video whose file is not named quite as its dataset says.

import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { groupBy } from "../../../core/base/collections.ts";
import { VIDEO_NAME } from "../../../core/base/uploads.ts";
import { quoteSome } from "../../../core/base/wording.ts";
import type { Elsewhere } from "../../../core/formats/datasets/format.ts";
import { MediaError } from "../frames/media-error.ts";
import type { PathRule } from "./path-rule.ts";

interface Listing {
  names: Set<string>;
  folders: string[];
  byStem: Map<string, string[]>;
}

const stemOf = (name: string): string => (VIDEO_NAME.test(name) ? posix.parse(name).name : name);

/** The entries of a folder among the videos. */
export type Lister = (folder: string) => Promise<{ name: string; isFile(): boolean }[]>;

export function folderLister(root: string, rule: PathRule): Lister {
  return async (folder) => {
    const path = await rule.allow(join(root, folder));
    // The cause is named when the video is opened.
    return path ? readdir(path, { withFileTypes: true }).catch(() => []) : [];
  };
}

/** For uploads, whose names are paths. */
export function pathLister(paths: string[]): Lister {
  const entries = paths.flatMap((path) =>
    path.split("/").map((name, depth, parts) => ({
      folder: parts.slice(0, depth).join("/") || ".",
      name,
      isFile: () => depth === parts.length - 1,
    })),
  );
  const byFolder = groupBy(entries, ({ folder }) => folder);
  return async (folder) => [...new Map(byFolder.get(folder)?.map((entry) => [entry.name, entry])).values()];
}

/**
 * Gives a function from a dataset's name for a video to the name that it has in this folder. It may have another
 * extension or, where its format says so, lie `elsewhere`.
 */
export function videoNames(entriesIn: Lister): (name: string, elsewhere?: Elsewhere) => Promise<string> {
  const listings = new Map<string, Promise<Listing>>();

  async function read(folder: string): Promise<Listing> {
    const entries = await entriesIn(folder);
    const names = entries.map(({ name }) => name);
    return {
      names: new Set(names),
      folders: entries.filter((entry) => !entry.isFile()).map(({ name }) => posix.join(folder, name)),
      byStem: groupBy(
        names.filter((name) => VIDEO_NAME.test(name)),
        stemOf,
      ),
    };
  }

  function list(folder: string): Promise<Listing> {
    if (!listings.has(folder)) listings.set(folder, read(folder));
    return listings.get(folder) as Promise<Listing>;
  }

  async function matchesIn(folder: string, base: string): Promise<string[]> {
    const { names, byStem } = await list(folder);
    return (names.has(base) ? [base] : (byStem.get(stemOf(base)) ?? [])).map((name) => posix.join(folder, name));
  }

  return async (name, elsewhere) => {
    const [folder, base] = [posix.dirname(name), posix.basename(name)];
    const found = await matchesIn(folder, base);
    if (elsewhere && found.length === 0) {
      const others = "folders" in elsewhere ? elsewhere.folders : (await list(folder)).folders;
      for (const other of others) found.push(...(await matchesIn(other, base)));
    }
    if (found.length > 1) throw new MediaError(`It could be any of ${quoteSome(found.sort())}. Keep one.`);
    return found[0] ?? name;
  };
}
