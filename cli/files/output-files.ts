import { randomUUID } from "node:crypto";
import { constants, existsSync } from "node:fs";
import { access, lstat, mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";
import { diskFull, isDiskFull } from "../../platform/base/disk-full.ts";
import { say } from "../terminal/messages.ts";

/** Refuses a path that cannot be written, or that is one of the command's inputs. */
export async function checkWritable(path: string, inputs: string[] = []): Promise<void> {
  const resolved = (file: string): Promise<string> => realpath(file).catch(() => file);
  try {
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isDirectory()) throw new Error("it is a folder.");
    if ((await Promise.all(inputs.map(resolved))).includes(await resolved(path))) throw new Error("it is an input.");
    // The trailing slash also rejects a file in a place where a folder is needed.
    await access(existing ? path : `${nearestExisting(path)}/`, constants.W_OK);
  } catch (error) {
    throw new FramegaugeError("invalid", "OUTPUT_UNWRITABLE", `Cannot write "${path}": ${messageOf(error)}`);
  }
}

type Content = string | Uint8Array;

export async function writeOutput(
  path: string,
  content: Content | (() => AsyncIterable<Uint8Array>),
  inputs: string[] = [],
): Promise<void> {
  await checkWritable(path, inputs);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeWhole(path, typeof content === "function" ? content : () => content);
  } catch (error) {
    throw isDiskFull(error) ? diskFull(`"${path}"`) : error;
  }
  say(`Wrote ${path}`);
}

/** Writes atomically: a failure leaves the earlier file, never a partial table that looks complete. */
async function writeWhole(path: string, content: () => Content | AsyncIterable<Uint8Array>): Promise<void> {
  const existing = await lstat(path).catch(() => undefined);
  const draft = join(dirname(path), `.${randomUUID()}.partial`);
  // A link, a pipe or a file that is mounted by itself cannot be replaced, only written.
  if (existing && !existing.isFile()) return writeFile(path, content());
  try {
    await writeFile(draft, content(), { mode: existing?.mode });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    if (isDiskFull(error) || error instanceof FramegaugeError) throw error;
    await writeFile(path, content());
  }
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

export function suffixed(file: string, suffix: string): string {
  const extension = extname(file);
  return `${file.slice(0, file.length - extension.length)}-${suffix}${extension}`;
}
