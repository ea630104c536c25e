import { writeFileSync } from "node:fs";
import { metricsPage } from "./metrics.ts";

writeFileSync(new URL("../../docs/metrics.md", import.meta.url), metricsPage());
