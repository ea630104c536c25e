import type { AblationReport } from "../../../protos/types.ts";
import type { Chart } from "../../charts/chart.ts";
import { estimatesChart } from "../../charts/estimates.ts";
import { measureOf } from "./text-tables.ts";

export function ablationChart(ablation: AblationReport): Chart {
  const { conditions, chanceAccuracy } = ablation;
  const full = { colour: "var(--good)", label: "All the frames, in their true order" };
  return estimatesChart({
    title: `${measureOf(ablation)} by condition`,
    up: `${measureOf(ablation)}, %`,
    domain: [0, 100],
    estimates: conditions.map(({ condition, accuracy, interval }) => ({ name: condition, value: accuracy, interval })),
    levels: [
      ...conditions.slice(0, 1).map(({ accuracy }) => ({ ...full, value: accuracy })),
      ...(chanceAccuracy === undefined ? [] : [{ colour: "var(--muted)", label: "Chance", value: chanceAccuracy }]),
    ],
  });
}
