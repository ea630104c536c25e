import { randomUUID } from "node:crypto";
import { access, constants, mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../../core/base/errors.ts";
import { BLOBS_RESERVE_BYTES, diskFull, isDiskFull, lacksRoom } from "../base/disk-full.ts";
import { syncPath } from "../base/durable.ts";
import { type Blobs, blobsUnavailable, checkedKey, deferFailure, missingBlob, type StoredBlob } from "./blobs.ts";

const CONTENTS = "frames and uploads";

/** Blobs as files. Any number of processes may share the folder. */
export function folderBlobs(root: string): Blobs {
  const pathOf = (key: string): string => join(root, checkedKey(key));
  const has = async (key: string): Promise<boolean> => access(pathOf(key)).then(() => true, whenMissing(false));

  async function* list(folder: string): AsyncIterable<StoredBlob> {
    for (const entry of await readdir(pathOf(folder), { withFileTypes: true }).catch(whenMissing([]))) {
      const key = `${folder}/${entry.name}`;
      if (entry.isDirectory()) yield* list(key);
      const found = entry.isFile() && (await stat(pathOf(key)).catch(whenMissing(undefined)));
      if (found) yield { key, bytes: found.size, usedAt: found.mtimeMs };
    }
  }

  return {
    async put(key, content, { durable } = { durable: false }) {
      deferFailure(content);
      const path = pathOf(key);
      if (lacksRoom(root, BLOBS_RESERVE_BYTES)) throw diskFull(CONTENTS);
      const draft = `${path}.${randomUUID()}.partial`;
      try {
        await mkdir(dirname(path), { recursive: true });
        await writeFile(draft, content);
        if (durable) await syncPath(draft);
        await rename(draft, path);
        // Each folder on the way may be new too.
        const folders = key.split("/").map((_, depth, parts) => join(root, ...parts.slice(0, depth)));
        if (durable) await Promise.all(folders.map(syncPath));
      } catch (error) {
        await rm(draft, { force: true }).catch(() => undefined);
        throw isDiskFull(error) ? diskFull(CONTENTS) : error;
      }
    },
    get: async (key) => readFile(pathOf(key)).catch(whenMissing(undefined)),
    has,
    // Only a file's owner may set its time, but other users can still read the file.
    renew: async (key) =>
      utimes(pathOf(key), new Date(), new Date()).then(
        () => true,
        () => has(key),
      ),
    list,
    async remove(key, unusedSince) {
      const found = await stat(pathOf(key)).catch(whenMissing(undefined));
      if (found && found.mtimeMs >= unusedSince) return false;
      await rm(pathOf(key), { force: true });
      return true;
    },
    async withFile(key, use) {
      if (!(await has(key))) throw missingBlob(key);
      return use(pathOf(key));
    },
    check: () =>
      access(root, constants.R_OK | constants.W_OK).catch((error) => {
        throw blobsUnavailable(messageOf(error));
      }),
  };
}

function whenMissing<T>(value: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code === "ENOENT") return value;
    throw error;
  };
}
