import { sum } from "../../core/statistics/summary.ts";
import { runFramegauge } from "./commands.ts";
import { type Measure, percent, withServers } from "./measure.ts";
import { type Served, secondsSpanned, trialsOf } from "./server.ts";
import { drawWorkload, SMALL_FRAMES } from "./workload.ts";

/** A third of a second for the mean trial, which is quick for a GPU. The quicker the server, the more each gap costs. */
const SERVER = { slots: 8, prefillMsPerFrame: 10, decodeMs: 200 };
const REPLICAS = 4;
const SLOTS = REPLICAS * SERVER.slots;

export const occupancy: Measure = async ({ folder, scale }) => {
  const workload = await drawWorkload(folder, { scale, size: SMALL_FRAMES });
  return withServers(REPLICAS, SERVER, async (servers) => {
    await runFramegauge(workload, { servers, concurrency: SLOTS, checkpoint: "first" });
    const busy = busyShare(servers.flatMap(({ served }) => served));
    return [
      {
        measure: "Time that a slow server's slots are busy, from the first request to the last",
        target: "≥ 97%",
        measured: `${percent(busy)} (${percent(busyShare(trialsOf(servers)))} from the end of preflight)`,
        value: busy,
        holds: busy >= 0.97,
      },
    ];
  });
};

function busyShare(requests: Served[]): number {
  return sum(requests.map(({ start, end }) => (end - start) / 1000)) / (SLOTS * secondsSpanned(requests));
}
