import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { makeNumberedDataset } from "../support/numbered-dataset.ts";
import { startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { adminKeyOf, bootstrapKeys, clientsOf } from "../support/teams.ts";

const root = scratch();
const [path, videos] = [join(root, "json"), join(root, "video")];
const ROW = {
  video: "v.mp4",
  duration: 1,
  question: "How many?",
  candidates: ["1", "2"],
  answer: "2",
  question_type: "count",
};

let platform;
let clients;

/** MLVU's layout, with an unusable row, and without the video of the long one. */
beforeAll(async () => {
  const numbered = await makeNumberedDataset({ clips: 1, questions: 1 });
  for (const folder of [path, join(videos, "4_count")]) mkdirSync(folder, { recursive: true });
  copyFileSync(join(numbered.videos, numbered.rows[0].video), join(videos, "4_count", "v.mp4"));
  writeFileSync(join(path, "4_count.json"), JSON.stringify([ROW, { ...ROW, question: "Cats?", answer: "3" }]));
  writeFileSync(join(path, "3_ego.json"), JSON.stringify([{ ...ROW, duration: 3600, question_type: "ego" }]));
  const environment = {
    FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("mounted", "remote"),
    FRAMEGAUGE_DATASET_ROOTS: `mounted:${root}`,
  };
  platform = await startEmbedded({ environment });
  clients = clientsOf(platform);
}, 120_000);
afterAll(() => clients.close().then(platform.stop));

test("a filtered folder needs only its own videos, and is the same dataset by path and by upload", async () => {
  const mounted = clients.connect(adminKeyOf("mounted"));
  const whole = await mounted.checkDataset({ path, videos, skipBadRows: true });
  expect(whole.problems).toMatchObject([{ message: expect.stringContaining("3_ego/v.mp4") }]);

  const dataset = await mounted.createDataset({ path, videos, where: { duration: "short" }, skipBadRows: true });
  expect(dataset).toMatchObject({ name: "json.duration-short", items: 1, warnings: [{ reason: "ROW_SKIPPED" }] });

  const flags = ["--where", "duration=short", "--skip-bad-rows", "--context", "template", "--dry-run"];
  const args = ["run", "--server", platform.url, "--dataset", path, "--videos", videos, ...flags];
  const { code, stderr } = await runCli(args, { env: { FRAMEGAUGE_API_KEY: adminKeyOf("remote") } });
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/4_count.json,\s+row\s+2/);
  expect(await clients.connect(adminKeyOf("remote")).getDataset({ id: dataset.name })).toMatchObject({
    id: dataset.id,
  });
}, 120_000);

test("a table in a folder may not be a link that leads out of the team's folders", async () => {
  const [linked, outside] = [join(root, "linked"), join(scratch(), "4_count.json")];
  mkdirSync(linked);
  writeFileSync(outside, JSON.stringify([ROW]));
  symlinkSync(outside, join(linked, "4_count.json"));
  const { problems } = await clients.connect(adminKeyOf("mounted")).checkDataset({ path: linked, videos });
  expect(problems).toMatchObject([{ message: expect.stringContaining("no such file within") }]);
});
