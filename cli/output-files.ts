import { constants, existsSync } from "node:fs";
import { access, mkdir, realpath, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { FramegaugeError, messageOf } from "../core/errors.ts";
import { say } from "./terminal/messages.ts";

/** Refuses a path that cannot be written, or that is one of the command's inputs. */
export async function checkWritable(path: string, inputs: string[] = []): Promise<void> {
  const resolved = (file: string): Promise<string> => realpath(file).catch(() => file);
  try {
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isDirectory()) throw new Error("it is a folder.");
    if ((await Promise.all(inputs.map(resolved))).includes(await resolved(path))) throw new Error("it is an input.");
    // With the slash, a file that stands where a folder is needed is refused too.
    await access(existing ? path : `${nearestExisting(path)}/`, constants.W_OK);
  } catch (error) {
    throw new FramegaugeError("invalid", "OUTPUT_UNWRITABLE", `Cannot write "${path}": ${messageOf(error)}`);
  }
}

export async function writeOutput(path: string, content: string | Uint8Array, inputs: string[] = []): Promise<void> {
  await checkWritable(path, inputs);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
  say(`Wrote ${path}`);
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}
