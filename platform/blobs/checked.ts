// Frames and MP4s are checked whenever they are read. One that is damaged counts as absent, and is made again.
import { sha256 } from "../../core/base/digest.ts";
import { type Blobs, frameKey, mp4Key } from "./blobs.ts";

const HASH_BYTES = 64;

export async function readFrame(blobs: Blobs, team: string, hash: string): Promise<Buffer | undefined> {
  const jpeg = await blobs.get(frameKey(team, hash));
  return jpeg && sha256(jpeg) === hash ? jpeg : undefined;
}

/** Also marks it as used now. */
export async function hasFrame(blobs: Blobs, team: string, hash: string): Promise<boolean> {
  return (await blobs.renew(frameKey(team, hash))) && (await readFrame(blobs, team, hash)) !== undefined;
}

/** An MP4 is named for what it was made from, so the hash of its bytes is stored behind them. */
export function saveMp4(blobs: Blobs, team: string, name: string, mp4: Buffer): Promise<void> {
  return blobs.put(mp4Key(team, name), Buffer.concat([mp4, Buffer.from(sha256(mp4))]));
}

export async function readMp4(blobs: Blobs, team: string, name: string): Promise<Buffer | undefined> {
  const stored = await blobs.get(mp4Key(team, name));
  const mp4 = stored?.subarray(0, -HASH_BYTES);
  return mp4 && sha256(mp4) === stored?.subarray(-HASH_BYTES).toString() ? mp4 : undefined;
}
