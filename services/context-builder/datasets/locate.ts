import { stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { MAX_TABLE_BYTES } from "../../../core/base/limits.ts";
import { TABLE_TOO_LARGE } from "../../../core/formats/table/size.ts";
import type { Problem } from "../../../protos/types.ts";
import type { PathRule } from "./path-rule.ts";

export const ROOTS = "the folders that FRAMEGAUGE_DATASET_ROOTS gives this team";

/** The path to open, or what is wrong with it. The kind "file" is for files that will be read into memory. */
export async function locate(file: string, kind: "file" | "folder", rule: PathRule): Promise<string | Problem> {
  if (!isAbsolute(file)) return { file, message: "the server needs an absolute path" };
  const path = await rule.allow(file);
  if (path === undefined)
    return { file, message: `there is no such ${kind}${(await rule.lacks(file)) ? "" : ` within ${ROOTS}`}` };
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => error);
  if (found instanceof Error) {
    return { file, message: found.code === "ENOENT" ? `there is no such ${kind}` : `cannot be read (${found.code})` };
  }
  if (kind === "file" && found.size > MAX_TABLE_BYTES) return { file, message: TABLE_TOO_LARGE };
  const rightKind = kind === "file" ? found.isFile() : found.isDirectory();
  return rightKind ? path : { file, message: `this is not a ${kind}` };
}
