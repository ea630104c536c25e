import { writeFileSync } from "node:fs";
import { budgetDashboard } from "./budget.ts";
import { driftDashboard } from "./drift.ts";
import { healthDashboard } from "./health.ts";

for (const dashboard of [budgetDashboard(), driftDashboard(), healthDashboard()]) {
  writeFileSync(new URL(`../dashboards/${dashboard.uid}.json`, import.meta.url), JSON.stringify(dashboard));
}
