import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { generateProbes } from "../../../calibration/probes/generate.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { readDataset } from "../../../core/formats/dataset.ts";
import { readPassages } from "../../../core/formats/passages.ts";
import { scratch } from "../../support/scratch.ts";

/** Something about each file under the folder, by its name. */
function survey(folder, describe = (path) => sha256(readFileSync(path))) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, describe(join(folder, name))]));
}

it("writes a dataset and its videos, the same for the same seed", async () => {
  const [folder, again] = [join(scratch(), "new folder"), scratch()];
  const { dataset, videos, items } = await generateProbes({ folder, clips: 2, seed: 5 });
  const rows = readFileSync(dataset, "utf8").trimEnd().split("\n").map(JSON.parse);
  expect([items, rows.length]).toEqual([6, 6]);
  expect(Object.keys(rows[0])).toEqual(["id", "video", "question", "options", "answer", "task", "label_source"]);
  expect(readdirSync(videos)).toEqual([...new Set(rows.map(({ video }) => video))]);

  await generateProbes({ folder: again, clips: 2, seed: 5 });
  expect(survey(again)).toEqual(survey(folder));
});

it("writes descriptions, passages, and backgrounds that are short and long, all of which can be read", async () => {
  const suite = await generateProbes({ folder: scratch(), clips: 1, width: 160, frames: 2, backgrounds: 1 });
  const file = (name) => ({ name, bytes: readFileSync(name) });
  expect(await readDataset(file(suite.descriptions))).toMatchObject({
    problems: [],
    items: [{ options: [], strata: { label_source: "generated" } }],
  });
  expect(readPassages(file(suite.passages)).passages).toHaveLength(200);
  expect(readdirSync(suite.backgrounds)).toEqual(["long-1.mp4", "short-1.mp4"]);
});

it("leaves a finished suite alone, and fixes one that lacks a file", async () => {
  const folder = scratch();
  const stamps = () => survey(folder, (path) => statSync(path, { bigint: true }).ctimeNs);
  const { videos } = await generateProbes({ folder, clips: 2 });
  const [hashes, written] = [survey(folder), stamps()];
  await generateProbes({ folder, clips: 2 });
  expect(stamps()).toEqual(written);

  rmSync(join(videos, "clip-0002.mp4"));
  await generateProbes({ folder, clips: 2 });
  expect(survey(folder)).toEqual(hashes);
});

it("replaces its earlier suite whole, and keeps the user's files", async () => {
  const [folder, fresh] = [scratch(), scratch()];
  const { videos } = await generateProbes({ folder, clips: 2 });
  writeFileSync(join(videos, "holiday.mp4"), "mine");
  await generateProbes({ folder, clips: 1, seed: 9 });
  await generateProbes({ folder: fresh, clips: 1, seed: 9 });
  expect(survey(folder)).toEqual({ ...survey(fresh), "videos/holiday.mp4": sha256("mine") });
});

it("names every file that is in the way, and changes nothing", async () => {
  const folder = scratch();
  const files = [".framegauge-probes.json", "videos/clip-0001.mp4", "probes.jsonl"].map((name) => join(folder, name));
  mkdirSync(join(folder, "videos"));
  for (const file of files) writeFileSync(file, "mine");
  const before = survey(folder);
  await expect(generateProbes({ folder, clips: 2 })).rejects.toMatchObject({
    reason: "PROBES_FOLDER_IN_USE",
    problems: files.map((file) => ({ file })),
  });
  expect(survey(folder)).toEqual(before);
});

it("takes a generated file that was edited for the user's", async () => {
  const folder = scratch();
  const { dataset } = await generateProbes({ folder, clips: 1 });
  writeFileSync(dataset, "edited");
  await expect(generateProbes({ folder, clips: 1 })).rejects.toMatchObject({ problems: [{ file: dataset }] });
  expect(readFileSync(dataset, "utf8")).toBe("edited");
});

it("refuses a size out of range, and a folder that is a file", async () => {
  const folder = join(scratch(), "file");
  writeFileSync(folder, "mine");
  await expect(generateProbes({ folder, clips: 0 })).rejects.toMatchObject({ problems: [{ field: "clips" }] });
  await expect(generateProbes({ folder })).rejects.toMatchObject({ reason: "PROBES_FOLDER_UNWRITABLE" });
});
