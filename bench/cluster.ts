// Throughput against slow model servers with 3, 2 and 1 gateways, and what each process uses when idle.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { generateProbes } from "../calibration/probes/generate.ts";
import { startCalibrationServer } from "../calibration/server.ts";
import { connectApi } from "../client/rest.ts";
import { at, range } from "../core/base/collections.ts";
import { pause } from "../core/base/retry.ts";
import { startCluster } from "../scripts/cluster/cluster.ts";
import type { Replica } from "../scripts/cluster/services.ts";

const LATENCY_MS = 1000;
const CONCURRENCY = 8;
const CHECKPOINTS = [1, 6];
const SETTINGS = { positions: 10, framesPerClip: 1, frameWidth: 160, frameHeight: 120 };
const SETTLE_MS = 5000;
const BUSY_MS = 20_000;
const IDLE_MS = 60_000;
const TICKS_PER_SECOND = Number(execFileSync("getconf", ["CLK_TCK"]));

interface Run {
  checkpoints: number;
  /** The checkpoints that each gateway held. */
  lanes: number[];
  trialsPerSecond: number;
  busiestCpu: number;
}

const cluster = await startCluster({ replicas: { "inference-gateway": 3 } });
const { api, close } = connectApi(at(cluster.replicas, 0).url);
const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** User and system time, of all threads. */
function cpuSeconds({ child }: Replica): number {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8")
    .replace(/^.*\) /, "")
    .split(" ");
  return sum(fields.slice(11, 13).map(Number)) / TICKS_PER_SECOND;
}

/** How fast each of some counts grows, per second. */
async function ratesOver(milliseconds: number, read: () => Promise<number[]>): Promise<number[]> {
  await pause(SETTLE_MS);
  const [before, started] = [await read(), performance.now()];
  await pause(milliseconds);
  const [after, seconds] = [await read(), (performance.now() - started) / 1000];
  return after.map((value, index) => (value - at(before, index)) / seconds);
}

async function lanesOf({ url }: Replica): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Number(/^framegauge_jobs_running\{worker="lane"\} (\d+)/m.exec(metrics)?.[1]);
}

async function measure(dataset: string, gateways: Replica[], checkpoints: number): Promise<Run> {
  const servers = await Promise.all(
    range(checkpoints).map(() => startCalibrationServer({ curve: "stable", latencyMs: LATENCY_MS })),
  );
  const ids = await Promise.all(
    servers.map(async ({ url, model }, number) => {
      const checkpoint = `${gateways.length}-${checkpoints}-${number}`;
      await api.createCheckpoint({
        model,
        name: checkpoint,
        labels: {},
        serving: { endpoints: [url], concurrency: CONCURRENCY, headers: {}, headerEnvs: {} },
      });
      return (await api.createEvaluation({ model, checkpoint, dataset, settings: SETTINGS })).id;
    }),
  );
  const done = (): Promise<number[]> =>
    Promise.all(ids.map(async (id) => (await api.getEvaluation({ id })).trialsDone));
  while ((await done()).includes(0)) await pause(200);
  const [trialsPerSecond = 0, ...cpu] = await ratesOver(BUSY_MS, async () => [
    sum(await done()),
    ...gateways.map(cpuSeconds),
  ]);
  const lanes = await Promise.all(gateways.map(lanesOf));
  // Cancelling fails for an ended evaluation, which proves that none ran out of trials during the measurement.
  for (const id of ids) await api.cancelEvaluation({ id });
  for (const id of ids) for await (const _evaluation of api.watchEvaluation({ id }));
  await Promise.all(servers.map((server) => server.close()));
  return { checkpoints, lanes, trialsPerSecond, busiestCpu: Math.max(...cpu) };
}

async function printIdle(): Promise<void> {
  const idle = await ratesOver(IDLE_MS, async () => cluster.replicas.map(cpuSeconds));
  console.table(
    cluster.replicas.map(({ child }, index) => ({
      process: child.program.name,
      "of a core, idle": percent(at(idle, index)),
    })),
  );
}

async function printThroughput(): Promise<void> {
  const gateways = cluster.replicas.filter(({ service }) => service === "inference-gateway");
  const { dataset: path, videos } = await generateProbes({ folder: join(cluster.folder, "probes"), clips: 24 });
  const { id: dataset } = await api.createDataset({ path, videos });
  // Extracts the frames and warms every process, so that the runs differ only in their gateways.
  await measure(dataset, gateways, gateways.length);
  const runs: Run[] = [];
  while (gateways.length > 0) {
    for (const checkpoints of CHECKPOINTS) runs.unshift(await measure(dataset, gateways, checkpoints));
    await gateways.pop()?.child.stop();
  }
  for (const checkpoints of CHECKPOINTS) {
    const alike = runs.filter((run) => run.checkpoints === checkpoints);
    console.table(
      alike.map(({ lanes, trialsPerSecond, busiestCpu }) => ({
        checkpoints,
        gateways: lanes.length,
        "held by each": lanes.join(", "),
        "trials/s": trialsPerSecond.toFixed(1),
        "to 1 gateway": (trialsPerSecond / at(alike, 0).trialsPerSecond).toFixed(2),
        "of the models' limit": percent(trialsPerSecond / ((checkpoints * CONCURRENCY * 1000) / LATENCY_MS)),
        "busiest gateway": percent(busiestCpu),
      })),
    );
  }
}

try {
  await printIdle();
  await printThroughput();
} finally {
  await close();
  await cluster.stop();
}
