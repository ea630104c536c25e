// Clips of real footage with an id stamped on each frame, and a model that answers by reading the stamps.
import { execFile } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import sharp from "sharp";
import { at, range } from "../../core/base/collections.ts";
import { type ChatBody, framesOf } from "./chat-body.ts";
import { FRAMES_PER_CLIP } from "./workload.ts";

/** campus.avi of examples/natural-footage: 795 frames of 768×576, at 10 a second. */
const SOURCE_FRAMES = 795;
const CLIP_FRAMES = 79;
/** A row of black and white blocks along the top: 8 bits of the frame's number, and then 8 of the clip's. */
const BITS = 16;

export interface Stamp {
  clip: number;
  frame: number;
}

/** Returns the clips' names. */
export async function cutClips(source: string, folder: string, clips: number): Promise<string[]> {
  await mkdir(folder, { recursive: true });
  const names = range(clips).map((clip) => `clip-${clip}.mp4`);
  for (const [clip, name] of names.entries()) {
    const first = Math.floor((clip * (SOURCE_FRAMES - CLIP_FRAMES)) / (clips - 1));
    const filters = [
      `trim=start_frame=${first}:end_frame=${first + CLIP_FRAMES},setpts=PTS-STARTPTS`,
      `drawbox=h=ih/${BITS}:color=black:t=fill`,
      ...range(BITS).map(
        (bit) =>
          `drawbox=x=${bit}*iw/${BITS}:w=iw/${BITS}:h=ih/${BITS}:color=white:t=fill:enable='bitand(n+${clip << 8},${1 << bit})'`,
      ),
    ];
    const output = ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", join(folder, name)];
    await promisify(execFile)("ffmpeg", ["-v", "error", "-i", source, "-vf", filters.join(), ...output]);
  }
  return names;
}

async function readStamp(base64: Buffer): Promise<Stamp> {
  const jpeg = Buffer.from(base64.toString(), "base64");
  const grey = await sharp(jpeg).resize(BITS, BITS, { fit: "fill", kernel: "nearest" }).greyscale().raw().toBuffer();
  const bits = range(BITS).reduce((all, bit) => all | (at(grey, bit) > 127 ? 1 << bit : 0), 0);
  return { clip: bits >> 8, frame: bits & 255 };
}

/**
 * Each answer is visible for one sixth of its clip. The model is right if it gets a frame from that part.
 * It also lists all the frames that it got, so that each tool's own results show what the tool sent.
 */
export function stampReader(clips: number): (body: ChatBody) => Promise<string> {
  const known = new Map<string, Promise<Stamp>>();
  return async (body) => {
    for (const [name, frame] of body.frames) if (!known.has(name)) known.set(name, readStamp(frame));
    const stamps = await Promise.all(framesOf(body).map((name) => known.get(name) as Promise<Stamp>));
    const question = Number(/Question (\d+)/.exec(body.text)?.[1]);
    const showsAnswer = ({ clip, frame }: Stamp): boolean =>
      clip === question % clips && Math.floor((frame * FRAMES_PER_CLIP) / CLIP_FRAMES) === question % FRAMES_PER_CLIP;
    const letter = "ABCD".charAt((question + (stamps.some(showsAnswer) ? 0 : 1)) % 4);
    return `${letter}\n\nFrames: ${stamps.map(({ clip, frame }) => `${clip}:${frame}`).join(" ")}`;
  };
}

export function stampsIn(reply: string): Stamp[] {
  return [...reply.matchAll(/(\d+):(\d+)/g)].map(([, clip, frame]) => ({ clip: Number(clip), frame: Number(frame) }));
}
