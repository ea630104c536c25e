import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { VIDEO_NAME } from "../../../core/base/uploads.ts";
import type { Problem } from "../../../protos/types.ts";

/** The video files in a folder and below it. Hidden folders, and links to folders, are not entered. */
export async function findVideoNames(
  folder: string,
  shownAs: string,
): Promise<{ names: string[]; problems: Problem[] }> {
  const names: string[] = [];
  const problems: Problem[] = [];
  async function walk(within: string): Promise<void> {
    const entries = await readdir(join(folder, within), { withFileTypes: true }).catch(
      ({ code }: NodeJS.ErrnoException) => {
        problems.push({ file: join(shownAs, within), message: `cannot be read (${code})` });
        return [];
      },
    );
    for (const entry of entries) {
      const name = posix.join(within, entry.name);
      if (!entry.isDirectory()) {
        if (VIDEO_NAME.test(entry.name)) names.push(name);
      } else if (!entry.name.startsWith(".")) await walk(name);
    }
  }
  await walk("");
  if (names.length + problems.length === 0)
    problems.push({ file: shownAs, message: "the folder holds no video files" });
  return { names, problems };
}
