// The videos that a build is asked to use.
import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { videoPath } from "../../../core/formats/datasets/fields.ts";
import { Row } from "../../../core/formats/table/row.ts";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { CreateProbeBuildRequest, Problem } from "../../../protos/types.ts";
import { locate } from "../datasets/locate.ts";
import type { PathRule } from "../datasets/path-rule.ts";
import { inspectEach } from "../datasets/registration.ts";
import { serverVideo } from "../datasets/server-files.ts";
import { uploadedVideo, videoFile } from "../datasets/uploaded-files.ts";
import type { RegisteredVideo } from "../datasets/videos.ts";
import { MediaError } from "../frames/media-error.ts";
import type { BuilderStore } from "../tables.ts";
import { findVideoNames } from "./video-names.ts";

/** Checks each video like a dataset's video, and reports all problems at once. Returns the videos sorted by name. */
export async function findVideos(
  { store, blobs, rule }: { store: BuilderStore; blobs: Blobs; rule: PathRule },
  { videos: given, uploads }: CreateProbeBuildRequest,
  caller: Caller,
): Promise<RegisteredVideo[]> {
  if (Boolean(given) === Object.keys(uploads).length > 0) {
    throw new FramegaugeError("invalid", "REQUEST_INVALID", 'Give either "videos" or "uploads".');
  }
  const refuse = (problems: Problem[]): void => refuseProblems("VIDEOS_INVALID", "the videos", problems);
  const folder = given ? await locate(given, "folder", rule) : undefined;
  if (typeof folder === "object") refuse([folder]);
  const { names, problems } =
    typeof folder === "string"
      ? await findVideoNames(folder, given as string)
      : { names: Object.keys(uploads), problems: [] };
  const find = (name: string): Promise<RegisteredVideo> =>
    typeof folder === "string"
      ? serverVideo(store, { folder, name }, rule, caller)
      : uploadedVideo(store, blobs, name, videoFile(name, uploads[name] as string), caller);

  const videos: RegisteredVideo[] = [];
  for (const [name, found] of await inspectEach(names.sort().map((name) => [name, () => find(name)]))) {
    if (!isFitForDataset(name))
      problems.push({ file: name, message: "A dataset could not name this video. Give it a plain relative name." });
    else if (found instanceof MediaError) problems.push({ file: name, message: found.message });
    else videos.push(found);
  }
  refuse(problems);
  return videos;
}

function isFitForDataset(name: string): boolean {
  const row = new Row(name, 0, new Map(), "record");
  return videoPath(row, "video", name.trim()) === name && row.problems.length === 0;
}
