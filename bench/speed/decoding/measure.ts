import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { PACKAGE_ROOT } from "../../../protos/schema.ts";
import { install, measure } from "../commands.ts";
import { type Finding, type Measure, secondsRatio } from "../measure.ts";

const FRAMES = 24;
/** With each encoder's own distance between key frames, so that the part that is looped ends with a whole group. */
const CODECS = [
  { name: "H.264", most: 1, file: "h264.mp4", frames: 500, options: "-c:v libx264 -preset veryfast -sc_threshold 0" },
  {
    name: "VP9",
    most: 1.2,
    file: "vp9.webm",
    frames: 512,
    options: "-c:v libvpx-vp9 -b:v 1M -deadline realtime -cpu-used 8",
  },
];

export const decoding: Measure = async ({ folder }) => {
  const [python = "", campus = ""] = install("install-lmms-eval.sh");
  const run = (...command: string[]): ReturnType<typeof measure> => measure(command, { cwd: folder });
  // Compiled beforehand, as the product is.
  const extract = join(PACKAGE_ROOT, "node_modules/.cache/bench/extract.mjs");
  await build({
    entryPoints: [join(import.meta.dirname, "extract.ts")],
    outfile: extract,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });

  const findings: Finding[] = [];
  for (const { name, most, file, frames, options } of CODECS) {
    const video = join(dirname(campus), `ten-minutes-${file}`);
    if (!existsSync(video)) {
      const source = ["-stream_loop", "2", "-i", join(dirname(campus), "cockatoo.mp4")];
      await run(
        "ffmpeg",
        ...source,
        ...`-an -r 25 -frames:v ${frames} -pix_fmt yuv420p ${options} part-${file}`.split(" "),
      );
      await run("ffmpeg", ...`-stream_loop 29 -i part-${file} -c copy`.split(" "), `${video}-${file}`);
      await rename(`${video}-${file}`, video);
    }
    await mkdir(join(folder, file));
    const ours = await run(process.execPath, extract, video, `${FRAMES}`, file);
    const theirs = await run(python, join(import.meta.dirname, "seek.py"), video, ours.stdout, file);
    findings.push(
      secondsRatio(
        `CPU for ${FRAMES} frames of 10 minutes of 720p ${name} ÷ PyAV's`,
        most,
        ours.cpuSeconds,
        theirs.cpuSeconds,
      ),
    );
  }
  return findings;
};
