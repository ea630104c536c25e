import sharp from "sharp";
import { drawClip, SMALL_CLIPS, videoOf } from "../../../calibration/probes/draw.ts";
import { range } from "../../../core/base/collections.ts";
import { fillPrompt } from "../../../core/evaluation/prompt.ts";
import { POSITION_STYLE } from "../../../core/protocols/position/settings.ts";
import { resolveSettings } from "../../../core/protocols/settings.ts";

const fill = (template, item) => fillPrompt(template, item, POSITION_STYLE);

const PROMPT = resolveSettings().prompt;

/** The paper's prompt for a row of a generated dataset. */
export function promptOf(row) {
  return fill(PROMPT, row);
}

/** The frames that the position protocol takes of a clip. */
export function sample(frames, count) {
  return range(count).map((index) => frames[Math.floor((index * (frames.length - 1)) / (count - 1))]);
}

export function jpegsOf(scene, count) {
  const { width, height } = videoOf(SMALL_CLIPS);
  const raw = { width, height, channels: 3 };
  return Promise.all(sample([...drawClip(scene)], count).map((frame) => sharp(frame, { raw }).jpeg().toBuffer()));
}

export function chatBody(model, jpegs, text) {
  const images = jpegs.map((jpeg) => ({
    type: "image_url",
    image_url: { url: `data:image/jpeg;base64,${jpeg.toString("base64")}` },
  }));
  return {
    model,
    temperature: 0,
    messages: [
      { role: "system", content: "You are a helpful assistant." },
      { role: "user", content: [...images, { type: "text", text }] },
    ],
  };
}
