import { at } from "../../../core/collections.ts";
import { localInput, runFfmpeg } from "../../../platform/ffmpeg.ts";
import { blameFile } from "./ffmpeg-faults.ts";
import { MediaError } from "./media-error.ts";
import type { Size, Survey } from "./source.ts";

/** AV_PKT_FLAG_DISCARD: an edit list hides the frame. */
const HIDDEN = 0x4;
/** ffmpeg writes a missing time as the lowest 64-bit number. */
const NO_TIME = -(2 ** 62);

/**
 * The frame times that a file's packets promise, without decoding more than the first frame. One process does
 * both; it opens the file twice, since it would otherwise decode every packet that it lists.
 */
export async function readPacketIndex(path: string, bytes: number, signal: AbortSignal): Promise<Survey> {
  const { stdout, stderr } = await runFfmpeg({
    inputs: [
      // The log lists the streams at this level, which tells cover art from no picture at all.
      localInput(path, ["-v", "info", "-hide_banner", "-nostats", "-fflags", "+discardcorrupt"]),
      localInput(path, ["-threads", "1", "-max_error_rate", "1", "-abort_on", "empty_output_stream"]),
    ],
    outputs: [
      { target: "pipe:1", options: ["-map", "0:V:0", "-c", "copy", "-copyinkf", "-f", "framecrc"] },
      { target: "-", options: ["-map", "1:V:0", "-vf", "showinfo", "-frames:v", "1", "-f", "null"] },
    ],
    // Even a slow disk reads a megabyte a second.
    deadlineSeconds: 120 + bytes / 1e6,
    signal,
  }).catch(blameFile);

  const [, numerator, denominator] = /^#tb 0: (\d+)\/(\d+)/m.exec(stdout) ?? [];
  const tick = Number(numerator) / Number(denominator);
  // A line is: stream, dts, pts, duration, size, checksum, and flags unless it is a plain key frame.
  const packets = [...stdout.matchAll(/^0, *-?\d+, *(-?\d+), *(-?\d+), *(\d+), *\w+(?:, F=(\w+))?/gm)]
    .filter(([, , , , flags]) => (Number(flags ?? 0) & HIDDEN) === 0)
    .map(([, pts, duration, size]) => ({ start: Number(pts) * tick, duration: Number(duration) * tick, size }));
  if (packets.length === 0) throw new MediaError("The video holds no frames.");

  // Some containers give only some packets a time, or none. Their packets follow one another.
  if (packets.some(({ start }) => start < NO_TIME * tick)) {
    let start = 0;
    for (const packet of packets) [packet.start, start] = [start, start + packet.duration];
  }
  packets.sort((a, b) => a.start - b.start);
  const last = at(packets, packets.length - 1);
  return {
    // An empty packet only holds the frame before it for longer.
    stamps: packets.filter(({ size }) => size !== "0").map(({ start }) => Math.round(start * 1e6)),
    duration: Math.round((last.start + last.duration - at(packets, 0).start) * 1e6) / 1e6,
    ...shownSize(stderr),
  };
}

/** The first frame reaches `showinfo` upright. An unknown aspect ratio is 0/1. */
function shownSize(log: string): Size {
  const found = /^\[Parsed_showinfo.* sar:(\d+)\/(\d+) s:(\d+)x(\d+)/m.exec(log);
  if (!found) throw new MediaError("The video is damaged: no frame of it decodes.");
  const [across = 0, down = 0, width = 0, height = 0] = found.slice(1).map(Number);
  const aspect = across / down || 1;
  // The side whose pixels are longer is stretched, so that a turned video has the same size, turned.
  return { width: Math.round(width * Math.max(1, aspect)), height: Math.round(height * Math.max(1, 1 / aspect)) };
}
