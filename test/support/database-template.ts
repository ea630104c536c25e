import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPlatform } from "../../server/platform.ts";

/** A database with every migration and no data. Copying it saves each test the seconds that a first start takes. */
export async function setup(project) {
  const dataDir = mkdtempSync(join(tmpdir(), "framegauge-template-"));
  await (await startPlatform({ dataDir, environment: { FRAMEGAUGE_LOG_LEVEL: "silent" } })).stop();
  project.provide("databaseTemplate", join(dataDir, "database"));
  return () => rmSync(dataDir, { recursive: true });
}
