import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { FramegaugeError } from "../../core/base/errors.ts";

/**
 * Two processes on one PGlite folder silently lose rows. The kernel holds this lock, so it ends with its process,
 * however that ends. Returns the function that releases it.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const file = await open(join(folder, "lock"), "a+", 0o600);
  if (!tryLock(file.fd)) {
    const holder = (await file.readFile("utf8")).trim();
    await file.close();
    throw new FramegaugeError(
      "conflict",
      "DATA_DIR_IN_USE",
      `The data folder ${folder} is in use by process ${holder || "unknown"}. ` +
        "Wait for it, name another with --data-dir, or use --server if that process is `framegauge serve`.",
    );
  }
  await file.truncate();
  // The pid only informs the next process, so a failed write (on a full disk, say) is ignored.
  await file.write(String(process.pid)).catch(() => undefined);
  return () => file.close();
}
