import { copyFileSync, cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readResults } from "../../../../core/formats/results.ts";
import { buildReport } from "../../../../core/protocols/report.ts";
import { runCli } from "../../../support/cli.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { evaluate, SMALL, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { serverForTest } from "../../../support/stand-ins/model-server.ts";
import { adminKeyOf, bootstrapKeys, clientsOf } from "../../../support/teams.ts";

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
let numbered;

/** MLVU's layout, with an unusable row, and without the video of the long one. */
beforeAll(async () => {
  numbered = await makeNumberedDataset({ clips: 3, questions: 1 });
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
  const whole = await mounted.checkDataset({ path, videos });
  expect(whole.problems.map(({ message }) => message).join()).toContain("3_ego/v.mp4");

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

const BUDGET = { protocol: "budget", budgets: ["text", "2f", "4fps"] };

test.each([
  ["budget", "multiple-choice", "xlsx", BUDGET],
  ["budget", "open-ended", "csv", BUDGET],
  ["position", "open-ended", "parquet", SMALL],
])(
  "the export of a %s evaluation of %s items in %s gives its report",
  async (_protocol, kind, format, settings) => {
    const table = join(root, "mixed.json");
    const open = numbered.rows.map(({ options: _options, ...row }) => ({
      ...row,
      id: `=${row.id}`,
      answer: "A red cup",
    }));
    const rows = [...numbered.rows, ...open].map((row, index) => ({ ...row, source: index % 2 ? "film" : "phone" }));
    writeFileSync(table, JSON.stringify(rows));
    cpSync(numbered.videos, videos, { recursive: true });
    const api = clients.connect(adminKeyOf("mounted"));
    const { id: dataset } = await api.createDataset({ path: table, videos, where: { kind } });
    const server = await serverForTest(
      kind === "open-ended" ? { answer: ({ images }) => `red cup${" too".repeat(images.length)}` } : {},
    );
    const { evaluation, report } = await evaluate(api, { dataset, server, settings });
    expect(report).toMatchObject({ complete: true, items: 3 });

    const chunks = [];
    for await (const { data } of api.exportResults({ id: evaluation.id, format })) chunks.push(data);
    const [set] = await readResults(
      [{ path: "export", files: [{ name: "export", bytes: Buffer.concat(chunks) }] }],
      {},
    );
    const rebuilt = buildReport(set);
    expect(report.warnings).toEqual(expect.arrayContaining(rebuilt.warnings));
    expect(rebuilt).toEqual({
      ...report,
      warnings: rebuilt.warnings,
      provenance: { ...report.provenance, files: ["export"] },
    });
  },
  120_000,
);
