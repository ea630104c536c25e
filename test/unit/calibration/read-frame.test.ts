import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { drawClip, SMALL_CLIPS, videoOf } from "../../../calibration/probes/draw.ts";
import { momentOf } from "../../../calibration/probes/layout.ts";
import { COLOURS, namesOf, SHAPES } from "../../../calibration/probes/scene.ts";
import { planSuite } from "../../../calibration/probes/suite.ts";
import { readFrame } from "../../../calibration/read-frame.ts";
import { encodeVideo, localInput, runFfmpeg } from "../../../platform/media/ffmpeg.ts";
import { scratch } from "../../support/scratch.ts";

// Every word of the titles, and every shape in every colour, at some point of its way.
const scenes = planSuite(40, 0).map(({ scene }, index) => ({
  ...scene,
  colour: namesOf(COLOURS)[index % 6],
  shape: namesOf(SHAPES)[index % 5],
}));
const video = join(scratch(), "scenes.mp4");
await encodeVideo({
  ...videoOf(SMALL_CLIPS),
  path: video,
  frames: scenes.map((scene, index) => [...drawClip(scene)][index % 16]),
});

it.each([
  [160, 120, 2],
  [160, 120, 10],
  [224, 224, 5],
  [333, 187, 5],
  [800, 600, 2],
  [1920, 1080, 5],
])("reads every scene through H.264 and JPEG at %i×%i, quality %i", async (width, height, quality) => {
  const folder = scratch();
  await runFfmpeg({
    inputs: [localInput(video)],
    outputs: [{ target: join(folder, "%d.jpg"), options: ["-s", `${width}x${height}`, "-q:v", String(quality)] }],
    deadlineSeconds: 120,
  });
  const readings = await Promise.all(
    scenes.map((_, index) => readFrame(readFileSync(join(folder, `${index + 1}.jpg`)))),
  );
  expect(readings).toMatchObject(
    scenes.map(({ direction: _, ...still }, index) => ({
      width,
      height,
      sighting: { ...still, moment: momentOf(index % 16, 16) },
    })),
  );
});
