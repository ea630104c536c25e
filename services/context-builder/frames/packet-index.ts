import { at } from "../../../core/base/collections.ts";
import { MAX_VIDEO_FRAMES } from "../../../core/base/limits.ts";
import { counted } from "../../../core/base/wording.ts";
import { localInput, runFfmpeg } from "../../../platform/media/ffmpeg.ts";
import { blameFile } from "./ffmpeg-faults.ts";
import { MediaError } from "./media-error.ts";
import type { Size, Survey } from "./source.ts";

/** AV_PKT_FLAG_DISCARD: an edit list hides the frame. */
const HIDDEN = 0x4;
/** ffmpeg writes a missing time as the lowest 64-bit number. */
const NO_TIME = -(2 ** 62);
/** A shorter delay comes from an audio encoder, or from reordered frames. */
const LATE_MICROSECONDS = 250_000;

/**
 * The frame times according to a file's packets. Only the first frame is decoded. One process does both jobs; it opens
 * the file twice, since it would otherwise decode every packet that it lists.
 */
export async function readPacketIndex(path: string, bytes: number, signal: AbortSignal): Promise<Survey> {
  const { stdout, stderr } = await runFfmpeg({
    inputs: [
      // At this level the log lists the streams, which distinguishes cover art from no picture at all.
      localInput(path, ["-v", "info", "-hide_banner", "-nostats", "-fflags", "+discardcorrupt"]),
      localInput(path, ["-threads", "1", "-max_error_rate", "1", "-abort_on", "empty_output_stream"]),
    ],
    outputs: [
      {
        target: "pipe:1",
        options: ["-map", "0:V:0", "-c", "copy", "-copyinkf", "-frames:v", `${MAX_VIDEO_FRAMES + 1}`, "-f", "framecrc"],
      },
      // With `-frames:v 1`, ffmpeg would go on decoding for as long as the other output is open.
      { target: "-", options: ["-map", "1:V:0", "-vf", "trim=end_frame=1,showinfo=checksum=0", "-f", "null"] },
    ],
    // Even a slow disk reads a megabyte a second.
    deadlineSeconds: 120 + bytes / 1e6,
    signal,
  }).catch(blameFile);

  const packets = readPackets(stdout).filter(({ hidden }) => !hidden);
  if (packets.length === 0) throw new MediaError("The video holds no frames.");

  if (packets.length > MAX_VIDEO_FRAMES)
    throw new MediaError(`The video is too long: it may have ${counted(MAX_VIDEO_FRAMES, "frame")}.`);
  // Some containers give only some packets a time, or none. Their packets follow one another.
  if (packets.some(({ timed }) => !timed)) {
    let start = 0;
    for (const packet of packets) [packet.stamp, start] = [Math.round(start), start + packet.duration];
  }
  packets.sort((a, b) => a.stamp - b.stamp);
  const last = at(packets, packets.length - 1);
  const first = at(packets, 0).stamp;
  const isLate = first >= LATE_MICROSECONDS;
  return {
    // An empty packet only extends the previous frame's duration.
    stamps: packets.filter(({ bytes }) => bytes > 0).map(({ stamp }) => stamp),
    duration: Math.round(last.stamp + last.duration - (isLate ? 0 : first)) / 1e6,
    ...(isLate && { start: first / 1e6 }),
    codec: /^#codec_id 0: (\w+)/m.exec(stdout)?.[1],
    isHdr: /^\[Parsed_showinfo.* color_trc:(smpte2084|arib-std-b67)/m.test(stderr),
    ...shownSize(stderr),
  };
}

/** Times are in microseconds. */
export interface Packet {
  stamp: number;
  duration: number;
  bytes: number;
  timed: boolean;
  hidden: boolean;
}

/** Reads ffmpeg's `framecrc` format, which lists packets in the order of decoding. */
export function readPackets(listing: string): Packet[] {
  const [, numerator, denominator] = /^#tb 0: (\d+)\/(\d+)/m.exec(listing) ?? [];
  const microseconds = (ticks?: string): number => (Number(ticks) * Number(numerator) * 1e6) / Number(denominator);
  // A line is: stream, dts, pts, duration, size, checksum, and flags unless it is a plain key frame.
  const lines = listing.matchAll(/^0, *-?\d+, *(-?\d+), *(-?\d+), *(\d+), *\w+(?:, F=(\w+))?/gm);
  return Array.from(lines, ([, pts, duration, size, flags = 0]) => ({
    stamp: Math.round(microseconds(pts)),
    duration: microseconds(duration),
    timed: Number(pts) > NO_TIME,
    hidden: (Number(flags) & HIDDEN) !== 0,
    bytes: Number(size),
  }));
}

/** The first frame reaches `showinfo` upright. An unknown aspect ratio is 0/1. */
function shownSize(log: string): Size {
  const found = /^\[Parsed_showinfo.* sar:(\d+)\/(\d+) s:(\d+)x(\d+)/m.exec(log);
  if (!found) throw new MediaError("The video is damaged: no frame of it decodes.");
  const [across = 0, down = 0, width = 0, height = 0] = found.slice(1).map(Number);
  const aspect = across / down || 1;
  // The side whose pixels are longer is stretched, so that rotating a video only swaps its width and height.
  return { width: Math.round(width * Math.max(1, aspect)), height: Math.round(height * Math.max(1, 1 / aspect)) };
}
