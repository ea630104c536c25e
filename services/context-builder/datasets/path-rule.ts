import { realpath } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { type Grant, grantedTo } from "../../../platform/config/grants.ts";

/** Which of the server's paths a caller may name. */
export interface PathRule {
  /** The path to open, or undefined for one that may not be named. */
  allow(path: string): Promise<string | undefined>;
}

export const ANY_PATH: PathRule = { allow: async (path) => path };

export type TeamPaths = (team: string) => Promise<PathRule>;

export function teamPaths(roots: Grant[]): TeamPaths {
  return (team) => pathsUnder(grantedTo(team, roots));
}

/**
 * Allows what really lies under one of the folders. A path that does not exist gets the same answer as one outside,
 * or a link could tell what exists there.
 */
async function pathsUnder(folders: string[]): Promise<PathRule> {
  const real = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);
  const realFolders = (await Promise.all(folders.map(real))).filter((folder) => folder !== undefined);
  const spellings = [...folders.map((folder) => resolve(folder)), ...realFolders];
  return {
    async allow(path) {
      // `..` is taken by its spelling first, so that the disk is never asked about a path outside.
      const plain = resolve(path);
      const found = liesUnder(spellings, plain) ? await real(plain) : undefined;
      return found !== undefined && liesUnder(realFolders, found) ? found : undefined;
    },
  };
}

function liesUnder(folders: string[], path: string): boolean {
  return folders.some((folder) => join(path, sep).startsWith(join(folder, sep)));
}
