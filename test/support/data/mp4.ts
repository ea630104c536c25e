import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { scratch } from "../scratch.ts";
import { ffmpegIn } from "./videos.ts";

/** A file's frames as PNGs, each once. */
export async function framesOfMp4(mp4) {
  const folder = scratch();
  await writeFile(join(folder, "video.mp4"), mp4);
  await ffmpegIn(folder, "-i video.mp4 -fps_mode passthrough %04d.png");
  const names = (await readdir(folder)).filter((name) => name.endsWith(".png")).sort();
  return Promise.all(names.map((name) => readFile(join(folder, name))));
}
