import { range } from "../../core/base/collections.ts";
import { checkRules } from "../../core/comparison/gate/rules.ts";
import { droppedPair, runWithLooks } from "../early-stop-simulation.ts";
import { type Measure, percent } from "./measure.ts";

const RUNS = 1000;
const DROP = 10;
const TOLERANCE = 3;

export const stopping: Measure = async ({ scale }) => {
  const rules = checkRules({ rules: [{ metric: "meanAccuracy", tolerance: TOLERANCE }] });
  const runs = range(Math.ceil(RUNS * scale)).map((seed) => runWithLooks(droppedPair(DROP, seed), rules, false));
  const share = runs.filter(({ shareSpent }) => 3 * shareSpent <= 1).length / runs.length;
  return [
    {
      measure: `Runs in which a ${DROP}-point drop fails its gate (tolerance ${TOLERANCE}) within a third of the trials`,
      target: "≥ 90%",
      measured: percent(share),
      value: share,
      holds: share >= 0.9,
    },
  ];
};
