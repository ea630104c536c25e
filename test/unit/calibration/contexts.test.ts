import { expect, it } from "vitest";
import { placeOf } from "../../../calibration/place.ts";

/** P is a frame of the probe, other capitals are frames of other probes, a dot is other footage and t a passage. */
const contextOf = (text) =>
  [...text].map((part) => (part === "t" ? "A passage." : { sighting: part === "." ? undefined : { title: part } }));

it.each([
  ["alone", "PPP", 0, 0],
  ["among clips", "AABBPPCC", 2, 1],
  ["with its own frame count", "AABBPPPCC", 2, 1],
  ["among clips of which one repeats", "AAAAPPBB", 2, 1],
  ["among blank frames", "....PP..", 2, 1],
  ["among passages", "tPPtt", 1, 2],
  ["among clips and passages", "tAAAtPBBBCCCt", 3, 3],
  ["among other footage and passages", "t....PPt..", 3, 2],
])("finds the probe %s", (_, context, before, after) => {
  expect(placeOf(contextOf(context), "P")).toEqual({ before, after });
});

it.each([1, 2, 4, 5])("finds the depth of a probe of %i frames in footage without seams", (frames) => {
  for (const segments of [0, 1, 3, 6, 9]) {
    const context = ".".repeat(6 * segments) + "P".repeat(frames) + ".".repeat(6 * (9 - segments));
    const { before, after } = placeOf(contextOf(context), "P");
    expect(before / (before + after)).toBeCloseTo(segments / 9, 12);
  }
});

it.each(["PtP", "P.P", "AAAPPBB"])("finds no place in %s", (context) => {
  expect(placeOf(contextOf(context), "P")).toBeUndefined();
});
