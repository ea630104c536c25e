// Writes that survive a power cut. A file's bytes and its name are synced apart: the name belongs to its folder.
import { open, readdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";

/** Syncs that overlap share the file system's journal commits. */
const SYNCS_AT_ONCE = 32;

/** Of a file or a folder. */
export async function syncPath(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

/** Gives a finished folder its name. After a power cut it is there whole, or not at all. */
export async function commitFolder(draft: string, target: string): Promise<void> {
  const names = await readdir(draft, { recursive: true });
  await pLimit(SYNCS_AT_ONCE).map([".", ...names], (name) => syncPath(join(draft, name)));
  await rename(draft, target);
  await syncPath(dirname(target));
}
