import { chmod, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { syncPath } from "../platform/base/durable.ts";

const PRIVATE_MODES = { database: 0o700, blobs: 0o700, "log.jsonl": 0o600, "key-origins.json": 0o600 };

/** A folder that was there before may hold other things, so only our own entries in it are closed to other users. */
export async function makePrivateFolder(dataDir: string): Promise<void> {
  const firstMade = await mkdir(dataDir, { recursive: true, mode: 0o700 });
  if (firstMade) await syncPath(dirname(firstMade));
  for (const [name, mode] of Object.entries(PRIVATE_MODES)) {
    await chmod(join(dataDir, name), mode).catch((error: NodeJS.ErrnoException) => {
      // Only its owner may, and some file systems have no modes.
      if (!["ENOENT", "EPERM", "ENOTSUP"].includes(error.code ?? "")) throw error;
    });
  }
}
