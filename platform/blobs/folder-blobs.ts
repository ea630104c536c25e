import { randomUUID } from "node:crypto";
import { access, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Blobs, missingBlob } from "./blobs.ts";

/** Blobs as files. Any number of processes may share the folder. */
export function folderBlobs(root: string): Blobs {
  const has = (key: string) => access(join(root, key)).then(() => true, whenMissing(false));
  return {
    async put(key, content) {
      const path = join(root, key);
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
    get: (key) => readFile(join(root, key)).catch(whenMissing(undefined)),
    has,
    async withFile(key, use) {
      if (!(await has(key))) throw missingBlob(key);
      return use(join(root, key));
    },
  };
}

function whenMissing<T>(value: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code === "ENOENT") return value;
    throw error;
  };
}
