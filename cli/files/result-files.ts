import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, refuseProblems } from "../../core/base/errors.ts";
import { MAX_TABLE_BYTES } from "../../core/base/limits.ts";
import type { ResultSource } from "../../core/formats/results.ts";
import { isTable, type SourceFile } from "../../core/formats/source.ts";
import { TABLE_TOO_LARGE } from "../../core/formats/table/size.ts";
import type { Problem } from "../../protos/types.ts";

/** Reads each `[CONDITION=]PATH`, and reports all unreadable paths in one error. */
export async function readResultSources(targets: string[]): Promise<ResultSource[]> {
  const sources: ResultSource[] = [];
  const problems: Problem[] = [];
  for (const target of new Set(targets)) {
    const source = parseTarget(target);
    try {
      sources.push({ ...source, files: await filesAt(source.path) });
    } catch (error) {
      const { code, path = source.path } = error as NodeJS.ErrnoException;
      const message = code === "ENOENT" ? "There is no such file or folder." : `It cannot be read: ${messageOf(error)}`;
      problems.push({ file: path, message });
    }
  }
  refuseProblems("RESULTS_UNREADABLE", "the results", problems);
  return sources;
}

/** Run folders are often named like `lr=0.1`, so a path that exists is never split. */
function parseTarget(target: string): Omit<ResultSource, "files"> {
  const [, condition, path] = /^([^=]+)=(.+)$/s.exec(target) ?? [];
  return condition === undefined || path === undefined || existsSync(target) ? { path: target } : { path, condition };
}

/** A folder without tables of its own may be lmms-eval's --output_path, which has a folder for each model. */
async function filesAt(path: string, depth = 2): Promise<SourceFile[]> {
  if (!(await stat(path)).isDirectory()) return [await readWithinLimit(path)];
  const entries = (await readdir(path, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1));
  const files: SourceFile[] = [];
  for (const name of entries.map((entry) => join(path, entry.name))) {
    if (isTable({ name }) && (await stat(name)).isFile()) files.push(await readWithinLimit(name));
  }
  const folders =
    files.length > 0 || depth === 0
      ? []
      : entries.filter((entry) => entry.isDirectory() && !entry.name.startsWith("."));
  for (const { name } of folders) files.push(...(await filesAt(join(path, name), depth - 1)));
  return files;
}

async function readWithinLimit(name: string): Promise<SourceFile> {
  if ((await stat(name)).size > MAX_TABLE_BYTES) throw Object.assign(new Error(TABLE_TOO_LARGE), { path: name });
  return { name, bytes: await readFile(name) };
}

/** Each item's right letter, from a dataset. */
export async function readAnswers(path: string): Promise<Map<string, string>> {
  const [source] = await readResultSources([path]);
  const { readDataset } = await import("../../core/formats/dataset.ts");
  const { items, problems } = await readDataset({ name: path, files: source?.files ?? [] });
  refuseProblems("DATASET_INVALID", "the answers", problems);
  return new Map(items.map(({ id, truth }) => [id, truth]));
}
