// How often each audit raises a false alarm on pure noise.

import { range } from "../core/base/collections.ts";
import { audit, curveOfRun } from "../core/studies/audit/audit.ts";
import { simulateRun } from "./audit-simulation.ts";

const RUNS = 200;

for (const videos of [30, 120]) {
  const audits = range(RUNS).map((seed) => {
    const against = simulateRun({ seed, videos, run: 1 }).run;
    return audit({ ...simulateRun({ seed, videos }), against, curves: [curveOfRun(against)], seed });
  });
  const alarms = audits.map(({ risk, curve, replication, selectors }) => ({
    "a risk factor": risk.factors.some(({ finding }) => finding !== "none"),
    "an anomalous fall": curve.falls.some(({ anomalous }) => anomalous),
    "a difference in headroom": replication?.figures[0]?.differs,
    ...Object.fromEntries(
      (["upfront", "probing"] as const).map((wanted) => [
        `a winning selector (${wanted})`,
        selectors.selectors.some(({ kind, gainInterval }) => kind === wanted && gainInterval.low > 0),
      ]),
    ),
  }));
  console.log(
    `${RUNS} runs of ${videos} videos, of which ${audits.filter(({ risk }) => !risk.whyNot).length} could be tested for risk factors`,
  );
  for (const name of Object.keys(alarms[0] ?? {}) as (keyof (typeof alarms)[0])[]) {
    console.log(`  ${name}: ${((100 * alarms.filter((own) => own[name]).length) / RUNS).toFixed(1)}%`);
  }
}
