// The figures of docs/monitoring.md: nice npx tsx bench/drift.ts
import { range } from "../core/collections.ts";
import { quantile } from "../core/statistics/summary.ts";
import { firstAlert, type Training } from "./drift-simulation.ts";

const CELLS: [Training, series: number][] = [
  [{ items: 1177, drift: 0 }, 100],
  [{ items: 1177, drift: 0.5 }, 100],
  [{ items: 300, drift: 0 }, 100],
  [{ items: 300, drift: 0.5 }, 100],
];

for (const [training, series] of CELLS) {
  const alerts = range(series).flatMap((seed) => firstAlert(training, seed) ?? []);
  console.log(`${training.items} items, drift ${training.drift}: ${alerts.length} of ${series} series raise an alert`);
  if (alerts.length === 0) continue;
  const [earliest, median, latest] = [0, 0.5, 1].map((share) => quantile(alerts, share));
  console.log(`  first at checkpoint ${earliest} to ${latest}, median ${median}`);
}
