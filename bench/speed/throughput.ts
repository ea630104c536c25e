import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serialize } from "node:v8";
import { at } from "../../core/base/collections.ts";
import type { Recording } from "./bare-sender.ts";
import type { ChatBody } from "./chat-body.ts";
import { measure, runFramegauge } from "./commands.ts";
import { type Measure, withServers } from "./measure.ts";
import { secondsSpanned, trialsOf } from "./server.ts";
import { drawWorkload, PAPER_FRAMES } from "./workload.ts";

const concurrency = 32;
const SINK = { slots: concurrency, discards: true };
const BARE_SENDER = fileURLToPath(new URL("bare-sender.ts", import.meta.url));

export const throughput: Measure = async ({ folder, scale }) => {
  const workload = await drawWorkload(folder, { scale, size: PAPER_FRAMES });
  const recording: Recording = { frames: new Map(), bodies: [] };
  function record({ pieces, frames }: ChatBody): string {
    recording.bodies.push(pieces);
    for (const [name, frame] of frames) if (!recording.frames.has(name)) recording.frames.set(name, Buffer.from(frame));
    return "A";
  }
  await withServers(1, { slots: concurrency, model: record }, (servers) =>
    runFramegauge(workload, { servers, concurrency, checkpoint: "first" }),
  );
  const recorded = join(folder, "bodies.bin");
  await writeFile(recorded, serialize(recording));

  const ours = await withServers(1, SINK, async (servers) => {
    const { seconds } = await runFramegauge(workload, { servers, concurrency, checkpoint: "second" });
    return { sending: workload.trials / secondsSpanned(trialsOf(servers)), inAll: workload.trials / seconds };
  });
  const bare = await withServers(1, SINK, async (servers) => {
    const sender = [BARE_SENDER, recorded, at(servers, 0).url, String(concurrency)];
    await measure([process.execPath, "--import", import.meta.resolve("tsx"), ...sender], { cwd: folder });
    return trialsOf(servers).length / secondsSpanned(trialsOf(servers));
  });
  const rates = `${ours.inAll.toFixed(0)} ÷ ${bare.toFixed(0)} a second`;
  return [
    {
      measure: "Requests a second over the whole command ÷ a bare sender's",
      target: "≥ 0.6",
      measured: `${(ours.inAll / bare).toFixed(2)} (${rates}; ${(ours.sending / bare).toFixed(2)} from the first trial to the last)`,
      value: ours.inAll / bare,
      holds: ours.inAll / bare >= 0.6,
    },
  ];
};
