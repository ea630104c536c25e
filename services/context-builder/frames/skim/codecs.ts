// What skimming needs to know of each codec.
import type { FileHandle } from "node:fs/promises";
import { at } from "../../../../core/base/collections.ts";
import type { Packet } from "../packet-index.ts";

/** A check failed, so the frames might differ from those of a full decode. */
export class Unproven extends Error {}

/** The packets that were copied to a short MP4, where they lie one after another from `start` to `end`. */
export interface Copy {
  file: FileHandle;
  start: number;
  end: number;
  packets: Packet[];
  /** The places among them at which decoding starts afresh. */
  joins: Set<number>;
}

export interface Codec {
  /** Lists of packets, by the bitstream filter that makes each. The numbers are types of NAL unit or of OBU. */
  lists: {
    /** Those that show a picture. It parses every header, and fails on one that is damaged. */
    pictures: string;
    /** Those at which decoding can start. */
    starts: string;
    /** Those that configure the decoder for all that follow. */
    parameterSets?: string;
  };
  /** Checks the copy and readies it for decoding. Returns the places of the packets that no other refers to. */
  prepare(copy: Copy): Promise<number[]>;
}

const KEY_PACKETS = "noise=amount=0:drop='not(key)'";
const [HEVC_BROKEN_LINK, HEVC_CLEAN_RANDOM_ACCESS] = [16, 21];

export const CODECS: Record<string, Codec> = {
  h264: {
    lists: {
      pictures: "h264_metadata,filter_units=pass_types=1|5",
      starts: `${KEY_PACKETS},filter_units=pass_types=5`,
      parameterSets: "filter_units=pass_types=7|8",
    },
    async prepare(copy) {
      const pictures = await picturesIn(copy, 1, (header) => [1, 5].includes(at(header, 0) & 0x1f));
      // Interlaced video may have two for each packet.
      if (pictures.length !== copy.packets.length) return [];
      return pictures.flatMap((slices, place) =>
        slices.every(({ header }) => (at(header, 0) & 0x60) === 0) ? place : [],
      );
    },
  },
  hevc: {
    lists: {
      pictures: "hevc_metadata,filter_units=pass_types=0-21",
      starts: `${KEY_PACKETS},filter_units=pass_types=16-21`,
      parameterSets: "filter_units=pass_types=32-34",
    },
    async prepare(copy) {
      const typeOf = (header: Buffer): number => at(header, 0) >> 1;
      const pictures = await picturesIn(copy, 2, (header) => typeOf(header) <= HEVC_CLEAN_RANDOM_ACCESS);
      if (pictures.length !== copy.packets.length) throw new Unproven();
      // The standard's way to splice an open group of pictures: the decoder then forgets what came before.
      for (const { header, offset } of [...copy.joins].flatMap((place) => at(pictures, place))) {
        if (typeOf(header) === HEVC_CLEAN_RANDOM_ACCESS)
          await copy.file.write(Buffer.of(HEVC_BROKEN_LINK << 1), 0, 1, offset);
      }
      const headers = pictures.map((slices) => at(slices, 0).header);
      const topLayer = headers.reduce((top, header) => Math.max(top, at(header, 1)), 0);
      return headers.flatMap((header, place) =>
        typeOf(header) < HEVC_BROKEN_LINK && typeOf(header) % 2 === 0 && header[1] === topLayer ? place : [],
      );
    },
  },
  vp9: {
    lists: { pictures: "vp9_metadata,vp9_superframe", starts: KEY_PACKETS },
    // A container may call any packet a key frame, and the decoder would go on from the wrong pictures in silence.
    async prepare({ file, start, packets, joins }) {
      let offset = start;
      for (const [place, { bytes }] of packets.entries()) {
        if (joins.has(place) && !/^[89a][23]498342$/.test((await readAt(file, offset, 4)).toString("hex")))
          throw new Unproven();
        offset += bytes;
      }
      return [];
    },
  },
  av1: {
    lists: { pictures: "av1_metadata,filter_units=pass_types=3|6", starts: `${KEY_PACKETS},filter_units=pass_types=1` },
    prepare: async () => [],
  },
};

interface Slice {
  offset: number;
  header: Buffer;
}

/** Walks the NAL units, each of which follows its length. The bit behind a slice's header marks a picture's first. */
async function picturesIn(
  { file, start, end }: Copy,
  headerBytes: number,
  isSlice: (header: Buffer) => boolean,
): Promise<Slice[][]> {
  const pictures: Slice[][] = [];
  let offset = start;
  while (offset < end) {
    const opening = await readAt(file, offset, 4 + headerBytes + 1);
    const header = opening.subarray(4);
    if (isSlice(header)) {
      if (at(header, headerBytes) & 0x80) pictures.push([]);
      pictures.at(-1)?.push({ offset: offset + 4, header });
    }
    offset += 4 + opening.readUInt32BE();
  }
  if (offset !== end) throw new Unproven();
  return pictures;
}

export async function readAt(file: FileHandle, offset: number, length: number): Promise<Buffer> {
  return (await file.read(Buffer.alloc(length), 0, length, offset)).buffer;
}
