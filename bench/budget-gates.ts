// The numbers in docs/methods.md: nice npx tsx bench/budget-gates.ts

import { range } from "../core/base/collections.ts";
import { judge } from "../core/comparison/gate/judge.ts";
import { resolveRules } from "../core/comparison/gate/rules.ts";
import { metricsOf } from "../core/protocols/metrics.ts";
import { marginOf, pairedJackknife } from "../core/statistics/jackknife.ts";
import { mean } from "../core/statistics/summary.ts";
import { type GridShift, gridColumns, gridPair, LEVEL, RISING } from "./budget-simulation.ts";
import { percentOf } from "./gate-simulation.ts";

const RUNS = 1000;

const METRICS = metricsOf("budget");

const CELLS: Record<string, GridShift> = {
  "unchanged, 786 items": { items: 786, from: RISING, to: RISING },
  "rising to level, 786 items": { items: 786, from: RISING, to: LEVEL },
  "rising to level, 120 items": { items: 120, from: RISING, to: LEVEL },
  "open-ended, unchanged, 300 items": { items: 300, from: RISING, to: RISING, continuous: true },
};

for (const [name, shift] of Object.entries(CELLS)) {
  const columns = gridColumns(shift);
  const rules = resolveRules(undefined, { ...columns, tasks: [], hasBaseline: true });
  const strict = rules.map((rule) => ({ ...rule, tolerance: 0 }));
  const figures = METRICS.flatMap(({ key: label, statistic: statisticAt }) => {
    const statistic = statisticAt?.(columns, "64f");
    return statistic ? [{ label, statistic }] : [];
  });
  const runs = range(RUNS).map((seed) => {
    const pair = gridPair(shift, seed);
    const paired = pairedJackknife(pair.baseline, pair.candidate);
    const estimates = new Map(figures.map(({ label, statistic }) => [label, paired(statistic)]));
    return { estimates, usual: judge(pair, rules).verdict, strict: judge(pair, strict).verdict };
  });
  const share = (holds: (run: (typeof runs)[number]) => boolean): string => `${percentOf(runs, holds).toFixed(1)}%`;

  // Metrics that are means are unbiased, so their average over all runs serves as the true value.
  const meanOf = (label: string): number =>
    mean(runs.map(({ estimates }) => estimates.get(label)?.value ?? Number.NaN));
  const bestFixed = Math.max(...shift.to) - Math.max(...shift.from);
  const maxima: Record<string, number> = { bestFixed, headroom: meanOf("oracle") - bestFixed };
  console.log(name);
  console.log(
    `  default gate: pass ${share(({ usual }) => usual === "pass")}, fail ${share(({ usual }) => usual === "fail")}`,
  );
  console.log(`  tolerance 0: fail ${share(({ strict }) => strict === "fail")}`);
  for (const { label } of figures) {
    const truth = maxima[label] ?? meanOf(label);
    const beyond = (sign: number): string =>
      share(({ estimates }) => {
        const estimate = estimates.get(label);
        return !estimate || sign * (estimate.value - truth) > marginOf(estimate, 0.975);
      });
    console.log(`  ${label}: the 95% interval is above the truth in ${beyond(1)}, below it in ${beyond(-1)}`);
  }
}
