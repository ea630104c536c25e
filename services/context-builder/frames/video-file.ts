import { digestOfFile } from "../../../platform/base/file-digest.ts";
import { decode } from "./decode.ts";
import { blameVideo } from "./media-error.ts";
import { readPacketIndex } from "./packet-index.ts";
import { skim } from "./skim/skim.ts";
import type { Playback, Source } from "./source.ts";

export function videoFile(path: string, bytes: number, signal: AbortSignal, { isHdr, codec }: Playback): Source {
  // Far slower than any real decode, even of well-compressed video on a busy machine.
  const deadlineSeconds = 600 + bytes / 20_000;
  return {
    digest: () => digestOfFile(path, signal).catch(blameVideo),
    survey: () => readPacketIndex(path, bytes, signal),
    extract: (wanted, known, use) => decode({ path, wanted, known, isHdr, deadlineSeconds, signal }, use),
    skim: (wanted, use) => skim({ path, codec, wanted, isHdr, deadlineSeconds, signal }, use),
  };
}
