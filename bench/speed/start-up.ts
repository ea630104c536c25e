import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { at, range } from "../../core/base/collections.ts";
import { encodeVideo } from "../../platform/media/ffmpeg.ts";
import { FRAMEGAUGE, install, measure } from "./commands.ts";
import { type Measure, secondsRatio, withServers } from "./measure.ts";
import { MODEL } from "./server.ts";
import { questionsOn } from "./workload.ts";

/** One start is too short for the clock of `time`. */
const STARTS = 10;

export const startUp: Measure = async ({ folder }) => {
  const released = [process.execPath, ...install("install-release.sh")];
  const seconds = async (...command: string[]): Promise<number> => (await measure(command, { cwd: folder })).seconds;
  const eachOf = async (...command: string[]): Promise<number> =>
    (await seconds("sh", "-c", `for _ in $(seq ${STARTS}); do "$@" || exit; done`, "sh", ...command)) / STARTS;

  const size = { width: 320, height: 240 };
  const frames = range(20).map((shade) => Buffer.alloc(size.width * size.height * 3, 10 * shade));
  await encodeVideo({ frames, ...size, fps: 10, path: join(folder, "clip.mp4") });
  await writeFile(join(folder, "one.jsonl"), JSON.stringify(questionsOn(["clip.mp4"])[0]));
  const rows = range(100).flatMap((item) =>
    ["8f", "16f"].map((budget, more) => `q${item},${budget},${(item + more) % 3 ? 1 : 0}`),
  );
  await writeFile(join(folder, "results.csv"), ["item,condition,correct", ...rows].join("\n"));

  const runs = await withServers(1, { slots: 8 }, async (servers) => {
    const flags = `run --dataset one.jsonl --videos . --protocol budget --budgets 4f --model ${MODEL} --endpoint ${at(servers, 0).url}`;
    const pair = async (): Promise<[number, number]> => [
      await seconds(...FRAMEGAUGE, ...flags.split(" "), "--data-dir=ours"),
      await seconds(...released, ...flags.split(" "), "--data-dir=released"),
    ];
    return { fresh: await pair(), used: await pair() };
  });
  const bare = await eachOf(process.execPath, "-e", "0");
  return [
    secondsRatio("A run of one trial on a new data folder ÷ 0.1.0's", 1 / 3, ...runs.fresh),
    secondsRatio("The same on a used one", 1 / 3, ...runs.used),
    secondsRatio("`--help` ÷ `node -e 0`", 3, await eachOf(...FRAMEGAUGE, "--help"), bare),
    secondsRatio("`analyze` of 200 rows ÷ `node -e 0`", 8, await eachOf(...FRAMEGAUGE, "analyze", "results.csv"), bare),
  ];
};
