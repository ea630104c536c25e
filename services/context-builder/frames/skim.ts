// Takes a few frames from a long H.264 video without decoding the rest.
//
// ffmpeg's own seeking silently returns wrong frames if the first packet configures the decoder, or if the key frames
// do not fully reset it. So the needed packets are copied to a short file, which is decoded completely.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { at, range } from "../../../core/base/collections.ts";
import { FfmpegFailure, type FfmpegJob, localInput, runFfmpeg } from "../../../platform/media/ffmpeg.ts";
import { type DecodeJob, decode, isAmong } from "./decode.ts";
import { MediaError } from "./media-error.ts";
import { type Packet, readPackets } from "./packet-index.ts";
import type { Extraction } from "./source.ts";

/** Beyond this, copying costs about what it saves. */
const LARGEST_SHARE = 0.6;
/** The packet ranges must fit in one argument, which Linux limits to 128 kB. */
const MOST_STRETCHES = 2000;

/** Lists of packets, by the bitstream filter that makes each. The numbers are types of NAL unit. */
const LISTS = {
  all: "null",
  // The first filter parses each slice's header, and fails on one that is damaged.
  pictures: "h264_metadata,filter_units=pass_types=1|5",
  freshStarts: "filter_units=pass_types=5",
  parameterSets: "filter_units=pass_types=7|8",
};

type Lists = Record<keyof typeof LISTS, Packet[]>;
type Run = (job: Pick<FfmpegJob, "inputs" | "outputs">) => Promise<void>;

/** A check failed, so the frames might differ from those of a full decode. */
class Unproven extends Error {}

/** Calls `use` only when every check has passed. Otherwise it does nothing, and a full decode must follow. */
export async function skim(
  job: Omit<DecodeJob, "known">,
  use: (extraction: Extraction) => Promise<void>,
): Promise<void> {
  const { path, wanted, deadlineSeconds, signal } = job;
  const folder = await mkdtemp(join(tmpdir(), "framegauge-skim-"));
  const run: Run = async (streams) => {
    const { stderr } = await runFfmpeg({ ...streams, cwd: folder, deadlineSeconds, signal });
    if (stderr.trim()) throw new Unproven();
  };
  let isProven = false;
  try {
    const lists = await listPackets(run, path, folder);
    const stamps = lists.all.map(({ stamp }) => stamp).sort((a, b) => a - b);
    const shown = wanted.flatMap(({ indices }) => indices.flatMap((index) => stamps[index] ?? []));
    const needed = neededPackets(lists, shown);
    const short = await copyPackets(run, path, needed, folder);

    const kept = needed.map((packet) => at(lists.all, packet).stamp).sort((a, b) => a - b);
    const places = new Map(kept.map((stamp, place) => [stamp, place]));
    const placeOf = (index: number): number => places.get(stamps[index] ?? Number.NaN) ?? -1;
    const picks = wanted.map((size) => ({ ...size, indices: size.indices.map(placeOf).filter((place) => place >= 0) }));
    await decode({ ...job, path: short, wanted: picks, known: undefined }, ({ timeline, jpeg, complained }) => {
      if (complained || !isSameRhythm(timeline.stamps, kept)) throw new Unproven();
      isProven = true;
      return use({ timeline: { stamps, damaged: false }, jpeg: (size, index) => jpeg(size, placeOf(index)) });
    });
  } catch (error) {
    const isDoubt = error instanceof Unproven || error instanceof FfmpegFailure || error instanceof MediaError;
    if (isProven || !isDoubt) throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

const strictly = (path: string): FfmpegJob["inputs"][number] => localInput(path, ["-v", "error", "-xerror"]);
const copying = (filter: string): string[] => ["-map", "0:V:0", "-c", "copy", "-copyinkf", "-bsf:v", filter];

/** Every packet must hold a visible picture with a unique timestamp. */
async function listPackets(run: Run, path: string, folder: string): Promise<Lists> {
  await run({
    inputs: [strictly(path)],
    outputs: Object.entries(LISTS).map(([target, filter]) => ({
      target,
      options: [...copying(filter), "-f", "framecrc"],
    })),
  });
  const read = async (name: keyof Lists): Promise<Packet[]> => readPackets(await readFile(join(folder, name), "utf8"));
  const [all, pictures] = [await read("all"), await read("pictures")];
  const isPlain = all.every(({ timed, hidden }) => timed && !hidden);
  if (!isPlain || new Set(pictures.map(({ stamp }) => stamp)).size !== all.length) throw new Unproven();
  return { all, pictures, freshStarts: await read("freshStarts"), parameterSets: await read("parameterSets") };
}

/**
 * The numbers of the packets that the frames with these stamps depend on: from the last IDR picture up to each frame.
 * The first packet and each packet with a parameter set are kept too, since they affect all later packets.
 */
function neededPackets({ all, freshStarts, parameterSets }: Lists, stamps: number[]): number[] {
  const wanted = new Set([...stamps, ...parameterSets.map(({ stamp }) => stamp), all[0]?.stamp]);
  const starts = new Set(freshStarts.map(({ stamp }) => stamp));
  const needed: number[] = [];
  let isNeeded = false;
  for (const number of range(all.length).reverse()) {
    const { stamp } = at(all, number);
    isNeeded ||= wanted.has(stamp);
    if (isNeeded) needed.push(number);
    if (starts.has(stamp)) isNeeded = false;
  }
  if (isNeeded || needed.length > LARGEST_SHARE * all.length) throw new Unproven();
  return needed.reverse();
}

/** The copy's first picture must match the video's, to show that rotation, colours and other properties were kept. */
async function copyPackets(run: Run, path: string, needed: number[], folder: string): Promise<string> {
  const firsts = needed.filter((number, place) => needed[place - 1] !== number - 1);
  const lasts = needed.filter((number, place) => needed[place + 1] !== number + 1);
  if (firsts.length > MOST_STRETCHES) throw new Unproven();
  const isKept = isAmong("n", firsts, (place) => `between(n,${firsts[place]},${lasts[place]})`);
  const muxing = ["-use_editlist", "0", "-movflags", "+write_colr"];
  await run({
    inputs: [strictly(path)],
    outputs: [{ target: "short.mp4", options: [...copying(`noise=amount=0:drop='not(${isKept})'`), ...muxing] }],
  });
  const short = join(folder, "short.mp4");
  const firstPicture = ["-frames:v", "1", "-pix_fmt", "rgb24", "-f", "md5"];
  await run({
    inputs: [strictly(path), strictly(short)],
    outputs: range(2).map((input) => ({
      target: `first-${input}`,
      options: ["-map", `${input}:V:0`, ...firstPicture],
    })),
  });
  const [original, copy] = await Promise.all(range(2).map((input) => readFile(join(folder, `first-${input}`), "utf8")));
  if (original !== copy) throw new Unproven();
  return short;
}

/** The copy may start at another time, and each time is rounded to the microsecond. */
function isSameRhythm(found: number[], due: number[]): boolean {
  const offset = at(found, 0) - at(due, 0);
  return found.length === due.length && due.every((stamp, place) => Math.abs(at(found, place) - stamp - offset) <= 2);
}
