import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { collect } from "../../../../cli/evaluation/results.ts";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { evaluate, startEmbedded } from "../../../support/platform.ts";
import { completion, startModelServer } from "../../../support/stand-ins/model-server.ts";

test("a faulty run is flagged, rerun without stored replies, and shown with its frames", async () => {
  const asked = [];
  let isFaulty = false;
  function answer({ prompt, images }) {
    const { item, truth, video } = askedIn(prompt);
    asked.push(item);
    return { body: completion(isFaulty && images.length === 4 && video < 7 ? (truth === "A" ? "B" : "A") : truth) };
  }
  const [{ path, videos }, server, { api, url, stop }] = await Promise.all([
    makeNumberedDataset({ clips: 10, questions: 2 }),
    startModelServer({ answer }),
    startEmbedded(),
  ]);
  onTestFinished(() => Promise.all([stop(), server.close()]));
  const { id: dataset } = await api.createDataset({ path, videos });
  const run = async () =>
    (await evaluate(api, { dataset, server, settings: { protocol: "budget", budgets: ["2f", "4f"] } })).evaluation.id;
  const sound = await run();
  isFaulty = true;
  const id = await run();
  isFaulty = false;

  const audit = await api.getAudit({ id });
  expect(audit.curve).toMatchObject({ otherRuns: [sound], falls: [{ from: "2f", change: -70, anomalous: true }] });
  expect(audit.risk.untested).not.toContain("brightness");

  asked.length = 0;
  const { code, stdout, stderr, cwd } = await runCli([
    "audit",
    id,
    "--rerun",
    8,
    "--json",
    "--html",
    "audit.html",
    "--export-cases",
    "cases.csv",
    "--server",
    url,
  ]);
  expect(code, stderr).toBe(0);
  expect(asked).toHaveLength(8 * 2);
  expect(asked.filter((item) => item.endsWith("-0"))).toHaveLength(8);
  const { replication } = JSON.parse(stdout);
  expect(replication).toMatchObject({ fresh: true, items: 8 });
  const spoilt = new Set(asked.filter((item) => Number(item[1]) < 7)).size;
  expect(replication.conditions.map(({ agreement }) => agreement.differing)).toEqual([0, spoilt]);
  expect(readFileSync(join(cwd, "cases.csv"))).toEqual(await collect(api.exportCases({ id })));

  const again = await api.rerunEvaluation({ id, sampleItems: 8 });
  for await (const _ of api.watchEvaluation({ id: again.id }));
  expect(asked).toHaveLength(2 * 8 * 2);

  const { trial } = audit.cases.cases[0].trials[1];
  const sheet = await collect(api.getContactSheet({ id, trial }));
  const last = (await api.getTrial({ id, trial })).manifest.clips[0].frames[3];
  const frame = await sharp(await collect(api.getFrame({ hash: last.hash })))
    .greyscale()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const { width, height } = frame.info;
  const corner = await sharp(sheet)
    .extract({ left: width + 4, top: height + 4, width, height })
    .greyscale()
    .raw()
    .toBuffer();
  expect(corner.filter((level, pixel) => Math.abs(level - frame.data[pixel]) > 64)).toHaveLength(0);
  for (const page of [readFileSync(join(cwd, "audit.html")), await collect(api.renderAudit({ id }))]) {
    expect(String(page)).toContain(sheet.toString("base64"));
  }

  for (const own of [id, sound]) writeFileSync(join(cwd, `${own}.csv`), await collect(api.exportResults({ id: own })));
  const stored = await runCli(["audit", `${id}.csv`, "--against", `${sound}.csv`], { cwd });
  expect(stored.stdout.replace(/\s+/g, " ")).toMatch(/this drop is suspect.*The score under 4f does not replicate/);
  await expect(api.getAudit({ id, against: id })).rejects.toMatchObject({ reason: "REQUEST_INVALID" });
});
