// Takes a few frames from a long video without decoding the rest.
//
// ffmpeg's own seeking silently returns wrong frames if the first packet configures the decoder, or if the key frames
// do not fully reset it. So the needed packets are copied to a short file, which is decoded completely.
import { mkdtemp, open, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { at, range } from "../../../../core/base/collections.ts";
import { FfmpegFailure, type FfmpegJob, localInput, runFfmpeg } from "../../../../platform/media/ffmpeg.ts";
import { type DecodeJob, decode, isAmong } from "../decode.ts";
import { MediaError } from "../media-error.ts";
import { type Packet, readPackets } from "../packet-index.ts";
import type { Extraction } from "../source.ts";
import { CODECS, type Codec, type Copy, readAt, Unproven } from "./codecs.ts";
import { neededPackets } from "./needed-packets.ts";

/** The packet ranges must fit in one argument, which Linux limits to 128 kB. */
const MOST_RANGES = 2000;

type Lists = Record<"all" | keyof Codec["lists"], Packet[]>;
type Run = (job: Pick<FfmpegJob, "inputs" | "outputs">) => Promise<void>;

/** Calls `use` only when every check has passed. Otherwise it does nothing, and a full decode must follow. */
export async function skim(
  job: Omit<DecodeJob, "known"> & { codec?: string },
  use: (extraction: Extraction) => Promise<void>,
): Promise<void> {
  const { path, wanted, deadlineSeconds, signal } = job;
  const codec = CODECS[job.codec ?? ""];
  if (!codec) return;
  const folder = await mkdtemp(join(tmpdir(), "framegauge-skim-"));
  const run: Run = async (streams) => {
    const { stderr } = await runFfmpeg({ ...streams, cwd: folder, deadlineSeconds, signal });
    if (stderr.trim()) throw new Unproven();
  };
  let isProven = false;
  try {
    const { all, starts, parameterSets } = await listPackets(run, path, codec, folder);
    const stamps = all.map(({ stamp }) => stamp).sort((a, b) => a - b);
    const shown = wanted.flatMap(({ indices }) => indices.flatMap((index) => stamps[index] ?? []));
    // The first packet and each parameter set affect all later packets.
    const required = new Set([...shown, ...[at(all, 0), ...parameterSets].map(({ stamp }) => stamp)]);
    const { needed, joins } = neededPackets(all, starts, [...required]);
    if (rangesOf(needed).length > MOST_RANGES) throw new Unproven();
    await run({ inputs: [strictly(path)], outputs: [keeping(0, needed, "copy.mp4")] });

    const packets = needed.map((number) => at(all, number));
    const places = new Set(needed.flatMap((number, place) => (joins.has(number) ? place : [])));
    const unreferenced = new Set(await withCopy(folder, { packets, joins: places }, codec.prepare));
    const lean = range(packets.length).filter(
      (place) => !unreferenced.has(place) || required.has(at(packets, place).stamp),
    );
    const decoded = rangesOf(lean).length > MOST_RANGES ? range(packets.length) : lean;
    await shorten(run, path, decoded, folder);

    const kept = decoded.map((place) => at(packets, place).stamp).sort((a, b) => a - b);
    const byStamp = new Map(kept.map((stamp, place) => [stamp, place]));
    const placeOf = (index: number): number => byStamp.get(stamps[index] ?? Number.NaN) ?? -1;
    const picks = wanted.map((size) => ({ ...size, indices: size.indices.map(placeOf).filter((place) => place >= 0) }));
    const short = { ...job, path: join(folder, "short.mp4"), wanted: picks, known: undefined };
    await decode(short, ({ timeline, jpeg, complained }) => {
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
const copying = (input: number, filter: string): string[] => [
  "-map",
  `${input}:V:0`,
  "-c",
  "copy",
  "-copyinkf",
  "-bsf:v",
  filter,
];

/** Every packet must hold a visible picture with a unique timestamp. */
async function listPackets(run: Run, path: string, codec: Codec, folder: string): Promise<Lists> {
  const filters = Object.entries({ all: "null", ...codec.lists });
  await run({
    inputs: [strictly(path)],
    outputs: filters.map(([target, filter]) => ({ target, options: [...copying(0, filter), "-f", "framecrc"] })),
  });
  const lists: Lists = { all: [], pictures: [], starts: [], parameterSets: [] };
  for (const [name] of filters) lists[name as keyof Lists] = readPackets(await readFile(join(folder, name), "utf8"));
  const { all, pictures } = lists;
  const isPlain = all.length > 0 && all.every(({ timed, hidden }) => timed && !hidden);
  if (!isPlain || new Set(pictures.map(({ stamp }) => stamp)).size !== all.length) throw new Unproven();
  return lists;
}

function rangesOf(numbers: number[]): [first: number, last: number][] {
  const lasts = numbers.filter((number, place) => numbers[place + 1] !== number + 1);
  return numbers
    .filter((number, place) => numbers[place - 1] !== number - 1)
    .map((first, place) => [first, at(lasts, place)]);
}

/** An output that holds only these packets of an input. */
function keeping(input: number, numbers: number[], target: string): FfmpegJob["outputs"][number] {
  const ranges = rangesOf(numbers);
  const isKept = isAmong(
    "n",
    ranges.map(([first]) => first),
    (place) => `lte(n,${at(ranges, place)[1]})`,
  );
  return {
    target,
    options: [
      ...copying(input, `noise=amount=0:drop='not(${isKept})'`),
      "-use_editlist",
      "0",
      "-movflags",
      "+write_colr",
    ],
  };
}

async function withCopy<T>(
  folder: string,
  content: Pick<Copy, "packets" | "joins">,
  use: (copy: Copy) => Promise<T>,
): Promise<T> {
  const file = await open(join(folder, "copy.mp4"), "r+");
  try {
    const head = await readAt(file, 0, 128);
    const box = head.indexOf("mdat") - 4;
    // A size of 1 stands for a longer one, which this leaves to a full decode.
    if (box < 0 || head.readUInt32BE(box) === 1) throw new Unproven();
    return await use({ ...content, file, start: box + 8, end: box + head.readUInt32BE(box) });
  } finally {
    await file.close();
  }
}

/** The copy's first picture must match the video's, to show that rotation, colours and other properties were kept. */
async function shorten(run: Run, path: string, places: number[], folder: string): Promise<void> {
  const copy = join(folder, "copy.mp4");
  // With `-frames:v 1`, ffmpeg would go on decoding for as long as another output is open.
  const firstPicture = ["-vf", "trim=end_frame=1", "-pix_fmt", "rgb24", "-f", "md5"];
  await run({
    inputs: [strictly(path), strictly(copy), strictly(copy)],
    outputs: [
      ...range(2).map((input) => ({ target: `first-${input}`, options: ["-map", `${input}:V:0`, ...firstPicture] })),
      keeping(2, places, "short.mp4"),
    ],
  });
  const [original, copied] = await Promise.all(
    range(2).map((input) => readFile(join(folder, `first-${input}`), "utf8")),
  );
  if (original !== copied) throw new Unproven();
}

/** The copy may start at another time, and each time is rounded to the microsecond. */
function isSameRhythm(found: number[], due: number[]): boolean {
  const offset = at(found, 0) - at(due, 0);
  return found.length === due.length && due.every((stamp, place) => Math.abs(at(found, place) - stamp - offset) <= 2);
}
