// Subtitles, and the cues of them that a benchmark's recipe shows.
import { parseSync } from "subtitle";
import * as z from "zod";
import type { Cue } from "../../protos/types.ts";
import { range } from "../base/collections.ts";
import type { VideoShape } from "../evaluation/plan.ts";
import { sampleIndices } from "../evaluation/sampling.ts";
import { type SourceFile, UnreadableFile } from "./source.ts";
import { decodeText } from "./table/text.ts";

export interface SubtitleSource {
  /** In the folder of subtitles. */
  file: string;
  /** The cues are those on screen at this many evenly spaced frames, whatever the model is shown. */
  frames: number;
  /** LongVideoBench's subtitles are of a longer video, in which this one starts at `offset`. */
  interleaved?: { offset: number; seconds?: number };
}

interface Span {
  start: number;
  end: number;
  text: string;
}

const clock = z
  .string()
  .regex(/^\d+:\d+:[\d.]+$/)
  .transform((text) => text.split(":").reduce((seconds, part) => 60 * seconds + Number(part), 0));

/** LongVideoBench has both forms. A last cue may have no end. */
const jsonCues = z.array(
  z.union([
    z
      .object({ timestamp: z.tuple([z.number(), z.number().nullable()]), text: z.string() })
      .transform(({ timestamp: [start, end], text }) => ({ start, end: end ?? Infinity, text })),
    z
      .object({ start: clock, end: clock, line: z.string() })
      .transform(({ line, ...span }) => ({ ...span, text: line })),
  ]),
);

/** SRT, WebVTT, or LongVideoBench's JSON. */
export function readSubtitles({ name, bytes }: SourceFile): Span[] {
  const text = decodeText(bytes).replace(/\r\n?/g, "\n").trim();
  try {
    if (/\.json$/i.test(name)) return jsonCues.parse(JSON.parse(text));
    const spans = parseSync(text).flatMap(({ type, data }) =>
      type === "cue" ? [{ start: data.start / 1000, end: data.end / 1000, text: plain(data.text) }] : [],
    );
    if (spans.length > 0 || text === "") return spans.filter((span) => span.text !== "");
  } catch {
    // Refused below.
  }
  throw new UnreadableFile("These subtitles are not SRT, WebVTT or LongVideoBench's JSON.");
}

function plain(text: string): string {
  return text
    .replace(/<\/?(?:font|[biucv])\b[^<>]*>/gi, "")
    .replace(/\s*\n\s*/g, " ")
    .trim();
}

export function cuesShown(spans: Span[], { frames, interleaved }: SubtitleSource, video: VideoShape): Cue[] {
  if (!interleaved) {
    const frameAt = (seconds: number): number => Math.floor((seconds * video.frameCount) / video.duration);
    const sampled = sampleIndices(video.frameCount, frames);
    return spans
      .filter(({ start, end }) => sampled.some((frame) => frameAt(start) <= frame && frame < frameAt(end)))
      .map(({ start, end, text }) => ({ time: (start + end) / 2, text }));
  }
  const { offset, seconds = video.duration } = interleaved;
  const step = Math.max(1, seconds / frames);
  const times = range(Math.min(frames, Math.floor(seconds))).map((index) => index * step);
  return spans.flatMap(({ start, end, text }) => {
    const [from, to] = [start - offset, (end === Infinity ? seconds : end) - offset];
    const [time, reach] = [(from + to) / 2, Math.max(1, to - from) / 2];
    return times.some((frame) => Math.abs(frame - time) < reach) ? [{ time, text }] : [];
  });
}
