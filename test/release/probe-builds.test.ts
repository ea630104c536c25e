// `probes build` on real footage, through a crash. FRAMEGAUGE_TEST_FOOTAGE names a folder that was fetched before.
import { execFile } from "node:child_process";
import { copyFile, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import { runCli, startCli } from "../support/cli.ts";
import { ffmpegIn } from "../support/data/videos.ts";
import { startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { holdAfter, serverForTest } from "../support/stand-ins/model-server.ts";
import { buildEnded, FALSE_ANSWER, LEAK, makeFootage, scriptedModels } from "../support/stand-ins/probe-models.ts";
import { adminKeyOf, bootstrapKeys, clientsOf } from "../support/teams.ts";
import { until } from "../support/until.ts";

async function fetchFootage() {
  const folder = scratch();
  await promisify(execFile)("sh", ["examples/natural-footage/fetch-footage.sh", folder]);
  return folder;
}

/** A reel of two scenes, a plain clip, and a frozen frame, a blurred clip and a smaller copy made from the others. */
async function plantFootage() {
  const [source, videos] = [process.env.FRAMEGAUGE_TEST_FOOTAGE ?? (await fetchFootage()), scratch()];
  const work = scratch();
  for (const name of ["campus.avi", "cup.mp4", "box.mp4", "cockatoo.mp4"])
    await copyFile(join(source, name), join(work, name));
  const [first, second] = ["[0]", "[1]"].map((input) => `${input}scale=480:360,setsar=1,fps=10`);
  const recipes = {
    "reel.mp4": `-t 4 -i campus.avi -t 4 -i box.mp4 -filter_complex ${first}[a];${second}[b];[a][b]concat`,
    "frozen.mp4": "-i cockatoo.mp4 -vf trim=end_frame=1,scale=480:-2,loop=30:1,setpts=N/10/TB,noise=alls=10:allf=t",
    "blurred.mp4": "-t 4 -i box.mp4 -vf gblur=sigma=6",
    "copy.mp4": "-ss 1.4 -t 5 -i cup.mp4 -vf scale=320:-2,eq=brightness=0.05 -crf 32",
  };
  for (const [name, recipe] of Object.entries(recipes)) await ffmpegIn(work, `${recipe} -an -preset ultrafast ${name}`);
  for (const name of ["cup.mp4", ...Object.keys(recipes)]) await copyFile(join(work, name), join(videos, name));
  return videos;
}

test("it drops what was planted, asks for no reply twice, and takes a review back", { timeout: 900_000 }, async () => {
  const [videos, server, cwd] = [await plantFootage(), await serverForTest({ answer: scriptedModels }), scratch()];
  const place = ["--data-dir", scratch()];
  await writeFile(
    join(cwd, "tasks.yaml"),
    (await runCli(["probes", "tasks"])).stdout.replace("name: CP", "name: Tally"),
  );
  const model = ["--endpoint", server.url, "--model", server.model, "--concurrency", 1];
  const command = ["probes", "build", "--videos", videos, "--tasks", "tasks.yaml", ...model, ...place];

  const release = holdAfter(server, 25);
  const crashing = startCli(command, { cwd });
  await until(() => server.calls.length > 25);
  crashing.child.kill("SIGKILL");
  await crashing.done;
  release();
  const { code, stdout, stderr } = await runCli(command, { cwd });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("9 candidates");
  const answered = server.calls.toSpliced(25, 1).map(({ fingerprint }) => fingerprint);
  expect(new Set(answered).size).toBe(answered.length);

  const csvIn = async (file) => parse(await readFile(join(cwd, file)), { columns: true });
  expect((await csvIn("built-probes/dropped.csv")).filter(({ step }) => step !== "questions")).toMatchObject([
    { step: "motion", video: "frozen.mp4" },
    { step: "sharpness", video: "blurred.mp4" },
    { step: "duplicates", video: "copy.mp4", reason: expect.stringContaining("cup.mp4") },
    ...Array(3).fill({ step: "blind", question: expect.stringContaining(LEAK) }),
    ...Array(3).fill({ step: "support", answer: FALSE_ANSWER }),
  ]);

  const [id] = /pb-\w+/.exec(stdout);
  await runCli(["probes", "sheet", id, "sheet.csv", ...place], { cwd });
  const rows = await csvIn("sheet.csv");
  expect(rows.filter(({ task }) => task === "Tally")).toMatchObject([
    { video: "cup.mp4", start: "0" },
    { video: "reel.mp4", start: "0", end: "3.875" },
    { video: "reel.mp4", start: "4" },
  ]);
  const sheet = (await readFile(join(cwd, "sheet.csv"), "utf8"))
    .replace(`${rows[0].id},`, "$&reject")
    .replace(`${rows[1].id},`, "$&accept");
  await writeFile(join(cwd, "sheet.csv"), sheet);
  const review = await runCli(["probes", "review", id, "sheet.csv", ...place], { cwd });
  expect(review.stdout).toContain("1 accepted, 0 edited, 1 rejected, and 7 model-labelled");
  const run = [
    "run",
    "--dataset",
    "built-probes/questions.jsonl",
    "--videos",
    videos,
    "--protocol",
    "budget",
    "--dry-run",
  ];
  expect((await runCli([...run, ...place], { cwd })).stdout).toContain("8 items on 3 clips");
});

test("a team builds only from folders under its dataset roots, over gRPC too", async () => {
  const [root, elsewhere, server] = [scratch(), scratch(), await serverForTest({ answer: scriptedModels })];
  await Promise.all([root, elsewhere].map((folder) => makeFootage(folder, "v.mp4", [{ pattern: "a" }])));
  const environment = { FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red"), FRAMEGAUGE_DATASET_ROOTS: `red:${root}` };
  const platform = await startEmbedded({ environment });
  const clients = clientsOf(platform);
  onTestFinished(() => clients.close().then(platform.stop));
  const api = clients.connect(adminKeyOf("red"), "gRPC");
  await api.createCheckpoint({ model: server.model, name: "1", serving: { endpoints: [server.url] } });
  const start = (videos) => api.createProbeBuild({ videos, captioner: { model: server.model, checkpoint: "1" } });

  expect(await buildEnded(api, await start(root))).toMatchObject({ state: "completed", candidates: 3 });
  const outside = { message: expect.stringContaining("FRAMEGAUGE_DATASET_ROOTS") };
  await expect(start(elsewhere)).rejects.toMatchObject({ problems: [outside] });
  await symlink(join(elsewhere, "v.mp4"), join(root, "link.mp4"));
  await expect(start(root)).rejects.toMatchObject({ problems: [{ file: "link.mp4", ...outside }] });
});
