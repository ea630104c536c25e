// What the embedded database's syncs cost, and whether it stays level under deletions.
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { at, range } from "../../core/base/collections.ts";
import { runFramegauge } from "./commands.ts";
import { atMost, type Measure, secondsRatio, withServers } from "./measure.ts";
import { MODEL } from "./server.ts";
import { evaluate, withFramegauge } from "./serving.ts";
import { drawWorkload, SMALL_FRAMES } from "./workload.ts";

const EVALUATIONS = 1000;
/** So many are kept at any time. */
const KEPT = 10;

export const syncs: Measure = async ({ folder, scale }) => {
  const workload = await drawWorkload(folder, { scale, size: SMALL_FRAMES });
  const withoutSyncs = join(folder, "without-syncs.cjs");
  await writeFile(withoutSyncs, 'require("node:fs").fdatasyncSync = () => undefined;');
  const seconds = (checkpoint: string, environment = {}): Promise<number> =>
    withServers(
      1,
      { slots: 32, discards: true },
      async (servers) => (await runFramegauge(workload, { servers, concurrency: 32, checkpoint, environment })).seconds,
    );
  await seconds("extracting");
  const [synced, unsynced] = [
    await seconds("synced"),
    await seconds("unsynced", { NODE_OPTIONS: `--require ${withoutSyncs}` }),
  ];
  return [secondsRatio("A run against a server that answers at once ÷ the same without syncs", 1.2, synced, unsynced)];
};

export const churn: Measure = async ({ folder, scale }) => {
  const { dataset: path, videos } = await drawWorkload(folder, { scale: 0, size: SMALL_FRAMES });
  const settings = {
    positions: 2,
    framesPerClip: 1,
    frameWidth: SMALL_FRAMES.width,
    frameHeight: SMALL_FRAMES.height,
    limitClips: 2,
  };
  const fifth = Math.ceil((EVALUATIONS * scale) / 5);
  const megabytes = (): number =>
    Number.parseInt(String(execFileSync("du", ["-sm", join(folder, "data/database")])), 10);
  return withServers(1, { slots: 32 }, (servers) =>
    withFramegauge(folder, async (api) => {
      const { id: dataset } = await api.createDataset({ path, videos });
      const marks: { seconds: number; megabytes: number }[] = [];
      for (const part of range(5)) {
        const began = performance.now();
        for (const step of range(fifth).map((own) => part * fifth + own)) {
          await evaluate(api, at(servers, 0), `step-${step}`, dataset, settings);
          if (step >= KEPT)
            await api.deleteCheckpoint({ model: MODEL, checkpoint: `step-${step - KEPT}`, cascade: true });
        }
        marks.push({ seconds: (performance.now() - began) / 1000, megabytes: megabytes() });
      }
      const [second, last] = [at(marks, 1), at(marks, 4)];
      return [
        secondsRatio(
          `Time of the last fifth of ${5 * fifth} evaluations with deletions ÷ the second's`,
          1.2,
          last.seconds,
          second.seconds,
        ),
        atMost(
          "The same for the database's size",
          1.2,
          last.megabytes / second.megabytes,
          `${marks.map((mark) => mark.megabytes).join(", ")} MB`,
        ),
      ];
    }),
  );
};
