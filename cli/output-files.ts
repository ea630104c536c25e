import { constants } from "node:fs";
import { access, mkdir, realpath, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { FramegaugeError, messageOf } from "../core/errors.ts";
import { say } from "./terminal/messages.ts";

/** Refuses a path that cannot be written, or that is one of the command's inputs. */
export async function checkWritable(path: string, inputs: string[] = []): Promise<void> {
  const resolved = (file: string): Promise<string> => realpath(file).catch(() => file);
  try {
    await mkdir(dirname(path), { recursive: true });
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isDirectory()) throw new Error("it is a folder.");
    if ((await Promise.all(inputs.map(resolved))).includes(await resolved(path))) throw new Error("it is an input.");
    await access(existing ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw new FramegaugeError("invalid", "OUTPUT_UNWRITABLE", `Cannot write "${path}": ${messageOf(error)}`);
  }
}

export async function writeOutput(path: string, content: string | Uint8Array, inputs: string[] = []): Promise<void> {
  await checkWritable(path, inputs);
  await writeFile(path, content);
  say(`Wrote ${path}`);
}
