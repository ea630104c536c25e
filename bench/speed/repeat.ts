import { isDeepStrictEqual } from "node:util";
import { at } from "../../core/base/collections.ts";
import { runFramegauge } from "./commands.ts";
import { type Measure, withServers } from "./measure.ts";
import { trialsOf } from "./server.ts";
import { drawWorkload, SMALL_FRAMES } from "./workload.ts";

const slots = 32;

export const repeat: Measure = async ({ folder, scale }) => {
  const workload = await drawWorkload(folder, { scale, size: SMALL_FRAMES });
  return withServers(1, { slots }, async (servers) => {
    const { served } = at(servers, 0);
    const run = { servers, concurrency: slots, checkpoint: "same" };
    const first = await runFramegauge(workload, run);
    served.length = 0;
    const again = await runFramegauge(workload, run);
    if (!isDeepStrictEqual(first.report.position, again.report.position)) throw new Error("The reports differ.");
    const trials = trialsOf(servers).length;
    return [
      {
        measure: "Requests when the same checkpoint is evaluated again",
        target: "preflight only",
        measured: `${served.length - trials} of preflight and ${trials} trials`,
        value: trials,
        holds: trials === 0,
      },
    ];
  });
};
