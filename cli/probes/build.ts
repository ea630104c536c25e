import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Api } from "../../client/methods.ts";
import { FramegaugeError, messageOf, refuseProblems } from "../../core/base/errors.ts";
import { allPages } from "../../core/base/pages.ts";
import { counted } from "../../core/base/wording.ts";
import { writeTable } from "../../core/formats/table-writer.ts";
import { sum } from "../../core/statistics/summary.ts";
import { resolveBuildSettings } from "../../core/studies/probes/building/settings.ts";
import { retryOutages } from "../../platform/base/outages.ts";
import { poll } from "../../platform/base/poll.ts";
import type {
  CheckpointName,
  CreateProbeBuildRequest,
  Dataset,
  ProbeBuild,
  ProbeCrew,
  ProbeSettings,
} from "../../protos/types.ts";
import { findVideoNames } from "../../services/context-builder/probes/video-names.ts";
import { type Connection, withConnection } from "../connection/connection.ts";
import { uploadVideos } from "../datasets/upload.ts";
import { registerRoles } from "../evaluation/role-flags.ts";
import { targetOf } from "../evaluation/target.ts";
import { EXIT } from "../exit-codes.ts";
import { checkWritable, writeOutput } from "../files/output-files.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import { shellWord } from "../terminal/shell-word.ts";
import { StatusLine } from "../terminal/status-line.ts";
import { describeUsage } from "../terminal/usage.ts";
import type { BuildOptions } from "./build-commands.ts";
import { describeProgress, printBuild } from "./build-view.ts";
import { datasetPath, publishDataset, writeSheet } from "./review.ts";
import { readTasks } from "./tasks.ts";

const POLL_MS = 500;

export async function buildProbes(options: BuildOptions): Promise<void> {
  const settings = await settingsOf(options);
  const crew = rolesOf(options);
  await checkWritable(datasetPath(options.out));
  await withConnection(options, async (connection) => {
    const { api } = connection;
    say("Checking the videos and the model servers…");
    if (options.endpoint) {
      const { model, serving } = targetOf(options);
      await api.createCheckpoint({ model, name: options.checkpoint, serving, skipSuite: true });
    }
    await registerRoles(api, options, options);
    const started = await api.createProbeBuild({
      name: options.name,
      ...(await videosOf(connection, options)),
      ...crew,
      settings,
      spendingCap: options.spendingCap,
    });
    await conclude(connection, await follow(connection, started), options);
  });
}

async function settingsOf(given: BuildOptions): Promise<ProbeSettings> {
  const { minClipSeconds, maxClipSeconds, minMotion, minSharpness, keepDuplicates } = given;
  const { questionsPerTask, options, maxTokens, seed } = given;
  const tasks = given.tasks === undefined ? [] : await readTasks(given.tasks);
  const ofClips = { minClipSeconds, maxClipSeconds, minMotion, minSharpness, keepDuplicates };
  return resolveBuildSettings({ ...ofClips, tasks, questionsPerTask, options, maxTokens, seed });
}

function rolesOf(options: BuildOptions): Record<keyof ProbeCrew, CheckpointName> {
  const { model, checkpoint } = options;
  const main = model === undefined ? undefined : { model, checkpoint };
  const { captioner = main, writer = main, checker = main } = options;
  if (captioner && writer && checker) return { captioner, writer, checker };
  const message = "Give --model NAME with --endpoint URL, or else all of --captioner, --writer and --checker.";
  throw new FramegaugeError("invalid", "USAGE", message);
}

async function videosOf(
  { api, signal, isRemote }: Connection,
  { videos }: BuildOptions,
): Promise<Partial<Pick<CreateProbeBuildRequest, "videos" | "uploads">>> {
  const folder = resolve(videos);
  if (!isRemote) return { videos: folder };
  const { names, problems } = await findVideoNames(folder, videos);
  refuseProblems("VIDEOS_INVALID", "the videos", problems);
  return { uploads: await uploadVideos(api, folder, names, signal) };
}

async function follow({ api, signal, workOn, isRemote }: Connection, { id }: ProbeBuild): Promise<ProbeBuild> {
  const line = new StatusLine(process.stderr);
  const showOutage = (error: unknown): void => line.show(`Waiting for the server: ${messageOf(error)}`);
  say(`Building ${id}.`);
  workOn(id);
  try {
    for await (const _ of poll(POLL_MS, signal)) {
      const build = await retryOutages(() => api.getProbeBuild({ id }), signal, showOutage);
      if (build.state !== "running") return build;
      line.show(describeProgress(build));
    }
    throw signal.reason;
  } finally {
    line.end();
    if (signal.aborted)
      say(`${isRemote ? "It goes on at the server" : "Nothing is lost"}. Repeat the command to finish it.`);
  }
}

async function conclude({ api, flags }: Connection, build: ProbeBuild, options: BuildOptions): Promise<void> {
  const { id, state, failure, steps, candidates, rejected, usage } = build;
  if (state !== "completed") {
    throw new Error(`${id} did not finish. ${failure?.message ?? "It was cancelled."} Repeat the command to go on.`);
  }
  if (!options.json) printBuild(build);
  printWarnings(build.warnings);
  if (usage) say(describeUsage(usage));
  const drops = join(options.out, "dropped.csv");
  await writeDrops(api, id, drops);
  let dataset: Dataset | undefined;
  if (candidates > rejected) {
    dataset = await publishDataset(api, id, options);
    const sheet = join(options.out, `review-${id}.xlsx`);
    if (existsSync(sheet))
      say(`Kept ${sheet}, which may hold decisions. For a fresh one: framegauge probes sheet ${id} FILE${flags}`);
    else await writeSheet(api, id, sheet);
    const out = `--out ${shellWord(options.out)}`;
    say(`Fill in the sheet's decision column, then: framegauge probes review ${id} ${shellWord(sheet)} ${out}${flags}`);
  }
  if (options.json) printJson({ build, dataset });
  const faults = sum(steps.map((step) => step.faults));
  if (faults > 0) {
    say(
      `${counted(faults, "clip or question was", "clips or questions were")} lost to faults; see ${drops}. Repeat the command to try those again.`,
    );
    process.exitCode = EXIT.failedTrials;
  } else if (!dataset) throw new Error(`No question is left, so there is no dataset. ${drops} gives the reasons.`);
}

async function writeDrops(api: Api, id: string, file: string): Promise<void> {
  const pages = await allPages((pageToken) => api.listProbeDrops({ id, pageToken, pageSize: 1000 }));
  const columns = ["step", "fault", "reason", "video", "start", "end", "task", "question", "answer"];
  await writeOutput(
    file,
    await writeTable({ name: "drops", columns, rows: pages.flatMap(({ drops }) => drops) }, "csv"),
  );
}
