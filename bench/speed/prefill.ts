import { join } from "node:path";
import { sum } from "../../core/statistics/summary.ts";
import { runFramegauge } from "./commands.ts";
import { type Measure, withServers } from "./measure.ts";
import { trialsOf } from "./server.ts";
import { drawWorkload, SMALL_FRAMES, type Workload } from "./workload.ts";

export const SERVER = { slots: 8, prefillMsPerFrame: 0.25, decodeMs: 2 };
const REPLICAS = 4;

export const prefill: Measure = async ({ folder, scale }) => {
  async function sharesOf(backgroundPerQuestion: boolean): Promise<{ one: number; several: number }> {
    const design = { scale, size: SMALL_FRAMES, backgroundPerQuestion };
    const workload = await drawWorkload(join(folder, String(backgroundPerQuestion)), design);
    return { one: await prefilledShare(workload, 1), several: await prefilledShare(workload, REPLICAS) };
  }
  const [perQuestion, perClip] = [await sharesOf(true), await sharesOf(false)];
  const both = [perQuestion, perClip];
  return [
    {
      measure: "Frames prefilled ÷ frames sent, with a background per question",
      target: "≤ 0.66",
      measured: perQuestion.one.toFixed(3),
      value: perQuestion.one,
      holds: perQuestion.one <= 0.66,
    },
    {
      measure: "The same, with a background per clip and 2.7 questions a clip",
      target: "≤ 0.27",
      measured: perClip.one.toFixed(3),
      value: perClip.one,
      holds: perClip.one <= 0.27,
    },
    {
      measure: `Both, on ${REPLICAS} replicas with ${REPLICAS * SERVER.slots} calls in flight ÷ on one`,
      target: "≤ 1.1",
      measured: both.map(({ one, several }) => (several / one).toFixed(3)).join(" and "),
      value: perClip.several / perClip.one,
      holds: both.every(({ one, several }) => several / one <= 1.1),
    },
  ];
};

export function prefilledShare(workload: Workload, replicas: number): Promise<number> {
  return withServers(replicas, SERVER, async (servers) => {
    await runFramegauge(workload, { servers, concurrency: replicas * SERVER.slots, checkpoint: `on-${replicas}` });
    const trials = trialsOf(servers);
    if (trials.some(({ frames, distinctFrames }) => frames !== distinctFrames)) throw new Error("A frame came twice.");
    return sum(trials.map(({ prefilledFrames }) => prefilledFrames)) / sum(trials.map(({ frames }) => frames));
  });
}
