import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { range } from "../../../core/base/collections.ts";
import { scratch } from "../scratch.ts";
import { makeNumberedVideo } from "./videos.ts";

/** Each video is encoded once in a process, since ffmpeg takes a tenth of a second to start. */
const encoded = new Map();

/** Videos whose frames show their numbers, and questions that name their video. Video `id` has 10 + id frames. */
export async function makeNumberedDataset({ clips = 4, questions = 2 } = {}) {
  const folder = scratch();
  const videos = join(folder, "videos");
  await mkdir(videos);
  for (const id of range(clips)) {
    const path = join(videos, `v${id}.mp4`);
    if (encoded.has(id)) await writeFile(path, encoded.get(id));
    else encoded.set(id, await makeNumberedVideo(path, { id, frames: 10 + id }).then(() => readFile(path)));
  }
  const rows = range(clips).flatMap((id) =>
    range(questions).map((number) => ({
      id: `q${id}-${number}`,
      video: `v${id}.mp4`,
      question: `Question ${number} about video ${id}?`,
      options: ["Cup", "Hat", "Key", "Map"],
      answer: "ABCD"[(id + number) % 4],
      task: number % 2 ? "odd" : "even",
    })),
  );
  const path = join(folder, "numbered.jsonl");
  await writeFile(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return { path, videos, rows };
}

/** The video that a prompt asks about, and the right letter. */
export function askedIn(prompt) {
  const [number, video] = /Question (\d+) about video (\d+)/.exec(prompt).slice(1).map(Number);
  return { item: `q${video}-${number}`, video, truth: "ABCD"[(video + number) % 4] };
}
