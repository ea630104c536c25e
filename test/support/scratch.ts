import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const root = mkdtempSync(join(tmpdir(), "framegauge-test-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A new, empty folder that is removed after the file's last test. */
export function scratch() {
  return mkdtempSync(join(root, "s-"));
}
