import { lstat, realpath } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { type Grant, grantedTo } from "../../../platform/config/grants.ts";

/** Which of the server's paths a caller may name. */
export interface PathRule {
  /** The path to open, or undefined if the path is not allowed. */
  allow(path: string): Promise<string | undefined>;
  /** Whether nothing has this name, in a folder that the caller may see into. */
  lacks(path: string): Promise<boolean>;
}

export const ANY_PATH: PathRule = { allow: async (path) => path, lacks: async () => false };

export type TeamPaths = (team: string) => Promise<PathRule>;

export function teamPaths(roots: Grant[]): TeamPaths {
  return (team) => pathsUnder(grantedTo(team, roots));
}

/**
 * Allows paths whose real location is under one of the folders. A broken link gets the same answer as one that
 * leads outside them, or it could reveal which files exist there.
 */
async function pathsUnder(folders: string[]): Promise<PathRule> {
  const real = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);
  const realFolders = (await Promise.all(folders.map(real))).filter((folder) => folder !== undefined);
  const spellings = [...folders.map((folder) => resolve(folder)), ...realFolders];
  async function allow(path: string): Promise<string | undefined> {
    // `..` is resolved as text first, so that no path outside the folders is looked up on disk.
    const plain = resolve(path);
    const found = liesUnder(spellings, plain) ? await real(plain) : undefined;
    return found !== undefined && liesUnder(realFolders, found) ? found : undefined;
  }
  async function lacks(path: string): Promise<boolean> {
    const folder = dirname(resolve(path));
    if (!liesUnder(spellings, folder) || folder === path) return false;
    if (!(await allow(folder))) return lacks(folder);
    return lstat(resolve(path)).then(
      () => false,
      ({ code }: NodeJS.ErrnoException) => code === "ENOENT",
    );
  }
  return { allow, lacks };
}

function liesUnder(folders: string[], path: string): boolean {
  return folders.some((folder) => join(path, sep).startsWith(join(folder, sep)));
}
