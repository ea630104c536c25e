import { realpath } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { type Grant, grantedTo } from "../../../platform/config/grants.ts";

/** Which of the server's paths a caller may name. */
export interface PathRule {
  /** The path to open, or undefined if the path is not allowed. */
  allow(path: string): Promise<string | undefined>;
}

export const ANY_PATH: PathRule = { allow: async (path) => path };

export type TeamPaths = (team: string) => Promise<PathRule>;

export function teamPaths(roots: Grant[]): TeamPaths {
  return (team) => pathsUnder(grantedTo(team, roots));
}

/**
 * Allows paths whose real location is under one of the folders. A missing path gets the same answer as a path outside
 * them. Otherwise a link could reveal which files exist outside.
 */
async function pathsUnder(folders: string[]): Promise<PathRule> {
  const real = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);
  const realFolders = (await Promise.all(folders.map(real))).filter((folder) => folder !== undefined);
  const spellings = [...folders.map((folder) => resolve(folder)), ...realFolders];
  return {
    async allow(path) {
      // `..` is resolved as text first, so that no path outside the folders is looked up on disk.
      const plain = resolve(path);
      const found = liesUnder(spellings, plain) ? await real(plain) : undefined;
      return found !== undefined && liesUnder(realFolders, found) ? found : undefined;
    },
  };
}

function liesUnder(folders: string[], path: string): boolean {
  return folders.some((folder) => join(path, sep).startsWith(join(folder, sep)));
}
