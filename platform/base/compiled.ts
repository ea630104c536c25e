import { join } from "node:path";
import { PACKAGE_ROOT } from "../../protos/schema.ts";

/** A thread can only run JavaScript, so its entry comes from dist/ even when the caller runs from source. */
export function compiledPath(sourcePath: string): string {
  return join(PACKAGE_ROOT, "dist", sourcePath.replace(/\.ts$/, ".js"));
}
