// Whether the model is told the frames' true times, or none.

import { range } from "../../../core/base/collections.ts";
import { SHORTEST_MP4_FRAME_SECONDS } from "../../../core/evaluation/frame-times.ts";
import type { FrameTimes, PreflightCheck } from "../../../protos/types.ts";
import type { Proposal } from "../servers/profile.ts";
import { profileOf } from "../servers/profiles.ts";
import { passed, warning } from "./results.ts";
import { makeClip, type Subject } from "./subject.ts";

export interface TimesFinding {
  frameTimes: FrameTimes;
  check: PreflightCheck;
}

const STAMPS = "--delivery images with --timestamps";
const SAMPLE = { frames: 4, seconds: 600 };
/** Qwen3-VL's times are rounded to a tenth of a second. */
const TOLERANCE_SECONDS = 0.11;

/** From the delivery and the server's flags. It makes no request. */
export function reviewTimes(subject: Proposal & Pick<Subject, "mediaOptions">): TimesFinding {
  const { generation, largestTrial, mediaOptions } = subject;
  const { frames, clips, spacing } = largestTrial;
  if (generation.timestamps) return sound("exact", "Each image follows its true time, on one clock.");
  if (profileOf(subject.server.profile).takesFrameTimes) return sound("exact", "Each frame comes with its true time.");
  if (generation.delivery === "images" || frames === 0) return sound("none", "The model is told no times.");
  if (!spacing) return unsound("wrong", "This evaluation began before videos carried true times", "a new evaluation");
  const ignored = profileOf(subject.server.profile).ignoresTimes?.(subject);
  if (ignored) return unsound("wrong", ignored, STAMPS);

  const isTooDense = spacing.leastSeconds < SHORTEST_MP4_FRAME_SECONDS;
  if (generation.delivery === "frame-lists") {
    const others = isTooDense ? STAMPS : `--delivery mp4, or ${STAMPS}`;
    if (clips > 1) return unsound("wrong", "Each list counts as 1 frame a second, and starts again at 0", others);
    if (mediaOptions) return sound("exact", "Each list is sent with its frames' true times.");
    const cause = "A list counts as 1 frame a second, since this server takes no times with it";
    return unsound("wrong", cause, `vLLM's --trust-request-mm-kwargs, or ${others}`);
  }
  if (isTooDense) {
    const cause =
      `Some clips have frames ${spacing.leastSeconds.toPrecision(2)} s apart. Their MP4s are slowed to 2 frames a ` +
      "second, since servers drop frames of a faster file";
    return unsound("wrong", cause, STAMPS);
  }
  if (spacing.even) return sound("exact", "Each MP4 runs at its frames' true rate.");
  const cause = "An MP4 has one rate, that of the clip that is asked about, and not all frames lie equally far apart";
  return unsound("approximate", cause, STAMPS);
}

/** Compares a video's true frame times with the prompt that the server builds from the video. */
export async function checkTimes(subject: Subject): Promise<TimesFinding> {
  const reviewed = reviewTimes(subject);
  const { generation, server } = subject;
  const isCarried = generation.delivery !== "images" && reviewed.frameTimes !== "wrong";
  if (!isCarried || !profileOf(server.profile).renderPrompt) return reviewed;

  const { frames, seconds } = SAMPLE;
  const frameSeconds = seconds / (frames - 1);
  const times = range(frames).map((index) => index * frameSeconds);
  const clip = await makeClip(subject, { frames, colour: "green", seed: "times", frameSeconds });
  const mediaOptions = subject.mediaOptions && (generation.delivery === "mp4" ? {} : { clock: { times, seconds } });
  const prompt = await subject.renderPrompt({ messages: [{ role: "user", parts: [clip] }], generation, mediaOptions });
  const told = [...(prompt ?? "").matchAll(/([\d.]+) seconds>/g)].map(([, time]) => Number(time));
  if (told.length === 0) return reviewed;

  // A model may be told the time of each frame, or the middle of each pair.
  const expected = told.length === frames ? times : [frameSeconds / 2, seconds - frameSeconds / 2];
  const isTrue = expected.every((time, index) => Math.abs(time - (told[index] ?? -1)) <= TOLERANCE_SECONDS);
  const seen = `${frames} frames of a ${seconds} s video are shown at ${told.join(" and ")} s`;
  if (!isTrue) return unsound("wrong", `In the server's prompt, ${seen}`, STAMPS);
  const { check } = reviewed;
  if (check.result !== "passed") return reviewed;
  return { ...reviewed, check: { ...check, found: `${check.found} In the server's prompt, ${seen}, which is right.` } };
}

function sound(frameTimes: FrameTimes, found: string): TimesFinding {
  return { frameTimes, check: passed("times", found) };
}

function unsound(frameTimes: "wrong" | "approximate", cause: string, remedy: string): TimesFinding {
  const found =
    `${cause}. So a model that reads frame times, such as Qwen-VL, is told ${frameTimes} ones, which matters for ` +
    `questions about when or how long. For true times, use ${remedy}.`;
  return { frameTimes, check: warning("times", `TIMES_${frameTimes.toUpperCase()}`, found) };
}
