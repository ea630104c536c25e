// The numbers in docs/methods.md: nice npx tsx bench/drift.ts
import { range } from "../core/base/collections.ts";
import { quantile } from "../core/statistics/summary.ts";
import { firstAlert, type Training } from "./drift-simulation.ts";

const SERIES = 100;
const CELLS: Training[] = [1177, 300].flatMap((items) =>
  [0, 0.5, 2].flatMap((drift) => [true, false].map((isPinned) => ({ items, drift, isPinned }))),
);

for (const training of CELLS) {
  const alerts = range(SERIES).flatMap((seed) => firstAlert(training, seed) ?? []);
  console.log(`${JSON.stringify(training)}: ${alerts.length} of ${SERIES} series raise an alert`);
  if (alerts.length === 0) continue;
  const [earliest, median, latest] = [0, 0.5, 1].map((share) => quantile(alerts, share));
  console.log(`  first at checkpoint ${earliest} to ${latest}, median ${median}`);
}
