import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { DatasetSource } from "../../../core/formats/dataset.ts";
import { isTable, type SourceFile } from "../../../core/formats/source.ts";
import type { Problem } from "../../../protos/types.ts";
import { locate } from "./locate.ts";
import type { PathRule } from "./path-rule.ts";

/** Reads a dataset's file, or the tables in its folder. */
export async function readDatasetSource(
  path: string,
  rule: PathRule,
  signal: AbortSignal,
): Promise<{ table?: DatasetSource; problems: Problem[] }> {
  const problems: Problem[] = [];

  /** Any file in the folder may be a link to a path outside the allowed folders. */
  async function read(name: string): Promise<SourceFile | undefined> {
    const file = await locate(name, "file", rule);
    if (typeof file === "string") return { name, bytes: await readFile(file, { signal }) };
    problems.push(file);
    return undefined;
  }

  const folder = await locate(path, "folder", rule);
  if (typeof folder !== "string") return { table: await read(path), problems };
  const names = (await readdir(folder)).map((name) => join(path, name)).filter((name) => isTable({ name }));
  const files = await Promise.all(names.map(read));
  return files.every((file) => file !== undefined) ? { table: { name: path, files }, problems } : { problems };
}
