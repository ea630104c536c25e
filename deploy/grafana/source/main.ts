import { writeFileSync } from "node:fs";
import { driftDashboard } from "./drift.ts";
import { healthDashboard } from "./health.ts";

for (const dashboard of [driftDashboard(), healthDashboard()]) {
  writeFileSync(new URL(`../dashboards/${dashboard.uid}.json`, import.meta.url), JSON.stringify(dashboard));
}
