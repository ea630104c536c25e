// Sends the files that the user has chosen. Each is known by its hash, so one that the server has is not sent again.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { at, groupBy, paginate } from "../../core/base/collections.ts";
import { DIGESTS_PER_QUESTION, PICTURE_NAME, VIDEO_NAME } from "../../core/base/uploads.ts";
import { call, upload } from "../api.ts";

export interface UploadProgress {
  doing: "Reading" | "Sending";
  done: number;
  bytes: number;
}
type Report = (progress: UploadProgress) => void;
export type Named = [name: string, content: Blob][];

const SLICE_BYTES = 4 * 2 ** 20;
const digests = new WeakMap<Blob, string>();

/** Returns each file's hash, by its name. */
export async function uploadAll(files: Named, report: Report): Promise<Record<string, string>> {
  const contents = files.map(([, content]) => content);
  await withProgress("Reading", contents, report, digest);
  const byDigest = new Map(contents.map((content) => [digests.get(content) as string, content]));
  const missing: Blob[] = [];
  for (const page of paginate(byDigest.keys(), DIGESTS_PER_QUESTION)) {
    missing.push(
      ...(await call("findMissingUploads", { sha256: page })).sha256.map((one) => byDigest.get(one) as Blob),
    );
  }
  await withProgress("Sending", missing, report, (file, onProgress) =>
    upload(file, digests.get(file) as string, onProgress),
  );
  return Object.fromEntries(files.map(([name, content]) => [name, digests.get(content) as string]));
}

/** A chosen folder's video files, and its folders of frames, by their paths within it. */
export async function uploadVideos(
  chosen: File[],
  report: Report,
): Promise<Record<"videos" | "frameFolders", Record<string, string>>> {
  const pathOf = (file: File): string => file.webkitRelativePath.split("/").slice(1).join("/") || file.name;
  const [videos, pictures] = [VIDEO_NAME, PICTURE_NAME].map((kind) => chosen.filter(({ name }) => kind.test(name))) as [
    File[],
    File[],
  ];
  const sent = await uploadAll(
    [...videos, ...pictures].map((file) => [pathOf(file), file]),
    report,
  );
  const hashesOf = (files: File[], nameOf: (file: File) => string): Record<string, string> =>
    Object.fromEntries(files.map((file) => [nameOf(file), sent[pathOf(file)] as string]));
  const folders = groupBy(pictures, (file) => pathOf(file).slice(0, -file.name.length - 1));
  const listings: Named = [...folders].map(([folder, frames]) => [
    folder,
    new Blob([JSON.stringify(hashesOf(frames, ({ name }) => name))]),
  ]);
  return {
    videos: hashesOf(videos, pathOf),
    frameFolders: await uploadAll(
      listings.filter(([folder]) => folder),
      report,
    ),
  };
}

async function withProgress(
  doing: UploadProgress["doing"],
  files: Blob[],
  report: Report,
  work: (file: Blob, onProgress: (bytes: number) => void) => Promise<void>,
): Promise<void> {
  const bytes = files.reduce((total, { size }) => total + size, 0);
  let done = 0;
  for (const index of files.keys()) {
    report({ doing, done, bytes });
    await work(at(files, index), (own) => report({ doing, done: done + own, bytes }));
    done += at(files, index).size;
  }
}

/** The browser's own SHA-256 needs HTTPS, and the whole file in memory. */
async function digest(file: Blob, onProgress: (bytes: number) => void): Promise<void> {
  if (digests.has(file)) return;
  const hash = sha256.create();
  for (let start = 0; start < file.size; start += SLICE_BYTES) {
    hash.update(new Uint8Array(await file.slice(start, start + SLICE_BYTES).arrayBuffer()));
    onProgress(start);
  }
  digests.set(file, bytesToHex(hash.digest()));
}
