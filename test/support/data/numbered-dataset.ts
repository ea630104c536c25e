import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { range } from "../../../core/base/collections.ts";
import { scratch } from "../scratch.ts";
import { makeNumberedVideo } from "./videos.ts";

/** Videos whose frames show their numbers, and questions that name their video. Video `id` has 10 + id frames. */
export async function makeNumberedDataset({ clips = 4, questions = 2 } = {}) {
  const folder = scratch();
  const videos = join(folder, "videos");
  for (const id of range(clips)) await makeNumberedVideo(join(videos, `v${id}.mp4`), { id, frames: 10 + id });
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
