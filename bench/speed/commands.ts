// The tools are measured as their users run them: each in a process of its own, from its start to its exit.
import { type ExecFileOptions, execFile, execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { compiledPath } from "../../platform/base/compiled.ts";
import type { Report } from "../../protos/types.ts";
import { type BenchServer, MODEL } from "./server.ts";
import type { Workload } from "./workload.ts";

export interface Measured {
  seconds: number;
  cpuSeconds: number;
  peakBytes: number;
  stdout: string;
  stderr: string;
}

/** Throws, with the command's errors, unless it succeeds. */
export async function measure(command: string[], options: ExecFileOptions & { cwd: string }): Promise<Measured> {
  const record = join(options.cwd, "time.txt");
  const timed = ["--format=%e %U %S %M", `--output=${record}`, ...command];
  const { stdout, stderr } = await promisify(execFile)("/usr/bin/time", timed, { maxBuffer: 2 ** 28, ...options });
  const [seconds = 0, user = 0, system = 0, kibibytes = 0] = (await readFile(record, "utf8")).split(" ").map(Number);
  return {
    seconds,
    cpuSeconds: user + system,
    peakBytes: kibibytes * 1024,
    stdout: String(stdout),
    stderr: String(stderr),
  };
}

export const FRAMEGAUGE = [process.execPath, compiledPath("cli/main.ts")];

/** Runs a script of this folder, and returns the lines that it prints. */
export function install(script: string): string[] {
  const printed = execFileSync(join(import.meta.dirname, script), { stdio: ["ignore", "pipe", "inherit"] });
  return String(printed).trim().split("\n");
}

export interface RunOptions {
  servers: BenchServer[];
  concurrency: number;
  checkpoint: string;
  environment?: NodeJS.ProcessEnv;
}

/** `framegauge run`, with its data folder and its reports in the workload's folder. */
export async function runFramegauge(
  { folder, dataset, videos, size, trials }: Workload,
  { servers, concurrency, checkpoint, environment }: RunOptions,
): Promise<Measured & { report: Report }> {
  const flags = {
    dataset,
    videos,
    model: MODEL,
    checkpoint,
    concurrency,
    "frame-size": `${size.width}x${size.height}`,
    "data-dir": "data",
  };
  const run = await measure(
    [
      ...FRAMEGAUGE,
      "run",
      "--json",
      ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      ...servers.map(({ url }) => `--endpoint=${url}`),
    ],
    { cwd: folder, env: { ...process.env, ...environment } },
  );
  const report: Report = JSON.parse(run.stdout);
  const answered = report.outcomes.correct + report.outcomes.wrong;
  if (answered !== trials) throw new Error(`${answered} of ${trials} trials were answered.`);
  return { ...run, report };
}
