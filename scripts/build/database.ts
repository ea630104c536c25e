// Writes the database that a new data folder starts from, which saves each one initdb and every migration.
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { zipSync } from "fflate";
import { digestOf } from "../../core/base/digest.ts";
import { SERVICE_NAMES } from "../../platform/config/service-names.ts";
import { PREPARED_DATABASE } from "../../platform/database/pglite.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";

export async function writePreparedDatabase(): Promise<void> {
  const cached = join(PACKAGE_ROOT, "node_modules/.cache", `database-${await digestOfInputs()}.zip`);
  if (!existsSync(cached)) {
    await mkdir(dirname(cached), { recursive: true });
    await writeFile(`${cached}.partial`, await prepare());
    await rename(`${cached}.partial`, cached);
  }
  await copyFile(cached, PREPARED_DATABASE);
}

async function digestOfInputs(): Promise<string> {
  const folders = ["platform/database", ...SERVICE_NAMES.map((name) => `services/${name}`)]
    .map((folder) => join(PACKAGE_ROOT, folder, "migrations"))
    .filter(existsSync);
  const files = await Promise.all(
    folders.map(async (folder) => (await readdir(folder)).map((name) => join(folder, name))),
  );
  return digestOf(await Promise.all([import.meta.filename, ...files.flat()].map((file) => readFile(file, "utf8"))));
}

async function prepare(): Promise<Uint8Array> {
  const dataDir = await mkdtemp(join(tmpdir(), "framegauge-build-"));
  const folder = join(dataDir, "database");
  try {
    // Small log segments, and none of the template databases, leave a quarter of the bytes to write.
    const fresh = await PGlite.create(folder, { initDbStartParams: ["--wal-segsize=1"] });
    for (const name of ["template0", "template1"]) {
      await fresh.query(`alter database ${name} is_template false`);
      await fresh.query(`drop database ${name}`);
    }
    await fresh.close();
    const { startPlatform } = await import("../../server/platform.ts");
    await (await startPlatform({ dataDir, environment: { FRAMEGAUGE_LOG_LEVEL: "error" } })).stop();
    const migrated = await PGlite.create(folder);
    // Each data folder makes a secret of its own.
    await migrated.query("truncate api.page_secret");
    await migrated.close();
    return await archive(folder);
  } finally {
    await rm(dataDir, { recursive: true });
  }
}

/** An archive, since npm packs no empty folder. It is not compressed, since npm does that. */
async function archive(folder: string): Promise<Uint8Array> {
  const entries: Record<string, Uint8Array> = {};
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isDirectory()) entries[`${relative(folder, path)}/`] = new Uint8Array();
    else entries[relative(folder, path)] = await readFile(path);
  }
  return zipSync(entries, { level: 0 });
}
