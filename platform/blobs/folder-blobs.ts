import { randomUUID } from "node:crypto";
import { access, constants, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { type Blobs, blobsUnavailable, checkedKey, deferFailure, missingBlob } from "./blobs.ts";

/** Blobs as files. Any number of processes may share the folder. */
export function folderBlobs(root: string): Blobs {
  const pathOf = (key: string): string => join(root, checkedKey(key));
  const has = async (key: string): Promise<boolean> => access(pathOf(key)).then(() => true, whenMissing(false));
  return {
    async put(key, content) {
      deferFailure(content);
      const path = pathOf(key);
      const draft = `${path}.${randomUUID()}.partial`;
      await mkdir(dirname(path), { recursive: true });
      try {
        await writeFile(draft, content);
        await rename(draft, path);
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
    },
    get: async (key) => readFile(pathOf(key)).catch(whenMissing(undefined)),
    has,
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
