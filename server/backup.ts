import { existsSync } from "node:fs";
import { chmod, constants, cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { FramegaugeError } from "../core/base/errors.ts";
import { diskFull, isDiskFull } from "../platform/base/disk-full.ts";
import { commitFolder } from "../platform/base/durable.ts";
import { lockFolder } from "../platform/base/folder-lock.ts";
import { isDraft } from "../platform/blobs/blobs.ts";

/** Holds the folder's lock, since a copy of a database in use is inconsistent. The copy is complete or absent. */
export async function copyDataFolder(dataDir: string, folder: string): Promise<void> {
  const [source, target] = [resolve(dataDir), resolve(folder)];
  if (!existsSync(join(source, "database")))
    throw refusal(`${dataDir} is not a data folder. Name one with --data-dir.`);
  if (existsSync(target)) throw refusal(`${folder} exists already. Name a new folder.`);
  if (target.startsWith(join(source, "/"))) throw refusal(`${folder} lies inside the data folder. Name one elsewhere.`);
  const unlock = await lockFolder(dataDir);
  let draft: string | undefined;
  try {
    await mkdir(dirname(target), { recursive: true });
    draft = await mkdtemp(`${target}.partial-`);
    await cp(source, draft, {
      recursive: true,
      dereference: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
      filter: (path) => path === source || !isDraft(path),
    });
    // The copy has taken the mode of a folder that may be open to others.
    await chmod(draft, 0o700);
    await commitFolder(draft, target);
  } catch (error) {
    if (draft) await rm(draft, { recursive: true, force: true });
    throw isDiskFull(error) ? diskFull(folder) : error;
  } finally {
    await unlock();
  }
}

function refusal(message: string): FramegaugeError {
  return new FramegaugeError("invalid", "BACKUP_INVALID", message);
}
