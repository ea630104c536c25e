import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../core/base/digest.ts";
import { openPglite } from "../../platform/database/pglite.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";

const pgliteVersion = sha256(readFileSync(join(PACKAGE_ROOT, "node_modules/@electric-sql/pglite/package.json")));
const cache = join(PACKAGE_ROOT, ".cache");

/** An empty PGlite database. Copying it saves each test the seconds that a first start takes. */
export const DATABASE_TEMPLATE = join(cache, `pglite-${pgliteVersion.slice(0, 12)}`);

export async function setup() {
  if (existsSync(DATABASE_TEMPLATE)) return;
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(join(cache, "draft-"));
  await (await openPglite(join(draft, "database"))).end();
  if (!existsSync(DATABASE_TEMPLATE)) renameSync(join(draft, "database"), DATABASE_TEMPLATE);
  rmSync(draft, { recursive: true });
}
