import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

let root;

/** A new, empty folder that is removed after the file's last test. */
export function scratch() {
  root ??= mkdtempSync(join(tmpdir(), "framegauge-test-"));
  return mkdtempSync(join(root, "s-"));
}

export function removeScratch() {
  if (root) rmSync(root, { recursive: true, force: true });
  root = undefined;
}
