import { join } from "node:path";
import { type Measured, runFramegauge } from "./commands.ts";
import { type Measure, timeRatio, withServers } from "./measure.ts";
import { drawWorkload, SMALL_FRAMES } from "./workload.ts";

const slots = 32;
const GIGABYTE = 1e9;

export const growth: Measure = async ({ folder, scale }) => {
  async function runAt(times: number): Promise<Measured> {
    const workload = await drawWorkload(join(folder, String(times)), { scale: times * scale, size: SMALL_FRAMES });
    return withServers(1, { slots, discards: true }, (servers) =>
      runFramegauge(workload, { servers, concurrency: slots, checkpoint: "first" }),
    );
  }
  const [usual, tenfold] = [await runAt(1), await runAt(10)];
  const [time, memory] = [tenfold.seconds / usual.seconds, tenfold.peakBytes / usual.peakBytes];
  return [
    {
      measure: "Time of ten times the trials ÷ that of the usual number",
      target: "≤ 11",
      measured: timeRatio(tenfold, usual),
      value: time,
      holds: time <= 11,
    },
    {
      measure: "The same for peak memory",
      target: "≤ 1.5, and under 1.5 GB",
      measured: `${memory.toFixed(2)}, at ${(tenfold.peakBytes / GIGABYTE).toFixed(2)} GB`,
      value: memory,
      holds: memory <= 1.5 && tenfold.peakBytes < 1.5 * GIGABYTE,
    },
  ];
};
