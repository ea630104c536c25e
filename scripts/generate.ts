// Writes the generated files that are committed.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../protos/schema.ts";
import { metricsPage } from "./docs/metrics.ts";
import { pythonSources } from "./python/generate.ts";

for (const [path, text] of Object.entries({ "docs/metrics.md": metricsPage(), ...pythonSources() }))
  writeFileSync(join(PACKAGE_ROOT, path), text);
