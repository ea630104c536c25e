import { droppedPairs, GATES, runWithLooks, TOLERANCE } from "../early-stop-simulation.ts";
import { type Measure, percent } from "./measure.ts";

const RUNS = 1000;
const DROP = 10;

export const stopping: Measure = async ({ scale }) => {
  const runs = droppedPairs(DROP, Math.ceil(RUNS * scale)).map((pair) => runWithLooks(pair, GATES.meanAccuracy));
  const share = runs.filter(({ shareSpent }) => 3 * shareSpent <= 1).length / runs.length;
  return [
    {
      measure: `Runs in which a ${DROP}-point drop fails its gate (tolerance ${TOLERANCE}) within a third of the trials`,
      target: "≥ 90%",
      measured: percent(share),
      holds: share >= 0.9,
    },
  ];
};
