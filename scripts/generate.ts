// Writes the generated files that are committed.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../protos/schema.ts";
import { referencePages } from "./docs/references.ts";
import { pythonSources } from "./python/generate.ts";

for (const [path, text] of Object.entries({ ...(await referencePages()), ...pythonSources() }))
  writeFileSync(join(PACKAGE_ROOT, path), text);
