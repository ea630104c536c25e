import type { Item } from "../../evaluation/item.ts";
import { stemOf } from "../source.ts";
import type { Row } from "../table/row.ts";
import { choicesOf, readSpan, readTextTruth, readVideo } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

const CHARADES = ["star/Charades_v1_480", "star/Charades_segment"];
const CLEVRER = ["clevrer/video_validation"];
const PERCEPTION = ["perception/videos"];

/** Each task's folder of videos: the authors' and, if it differs, that of the Hub's copy, which is cut and in MP4. */
const FOLDERS = new Map([
  ["action_antonym", ["ssv2_video", "ssv2_video_mp4"]],
  ["action_count", PERCEPTION],
  ["action_localization", ["sta/sta_video", "sta/sta_video_segment"]],
  ["action_prediction", CHARADES],
  ["action_sequence", CHARADES],
  ["character_order", PERCEPTION],
  ["counterfactual_inference", CLEVRER],
  ["egocentric_navigation", ["vlnqa"]],
  ["episodic_reasoning", ["tvqa/frames_fps3_hq", "tvqa/video_fps3_hq_segment"]],
  ["fine_grained_action", ["Moments_in_Time_Raw/videos"]],
  ["fine_grained_pose", ["nturgbd", "nturgbd_convert"]],
  ["moving_attribute", CLEVRER],
  ["moving_count", CLEVRER],
  ["moving_direction", CLEVRER],
  ["object_existence", CLEVRER],
  ["object_interaction", CHARADES],
  ["object_shuffle", PERCEPTION],
  ["scene_transition", ["scene_qa/video"]],
  ["state_change", PERCEPTION],
  ["unexpected_action", ["FunQA_test/test"]],
]);

/** A file for each task, whose rows have no id. */
export const mvBenchFormat: DatasetFormat = {
  required: ["video", "question", "candidates", "answer"],
  published: true,
  fps: (row) => row.text("fps"),
  // A task without spans has the same videos in both copies.
  elsewhere(row) {
    const folders = FOLDERS.get(stemOf(row.file)) ?? [];
    return { folders: folders.some((folder) => folder.endsWith("_segment")) ? [] : folders };
  },
  read(row: Row, place: number): Item {
    const task = stemOf(row.file);
    const name = readVideo(row, "video");
    const [whole = "", cut = whole] = FOLDERS.get(task) ?? [];
    const span = readSpan(row, "");
    // A cut copy may keep the columns, but has its span in its name.
    const isCut = name.endsWith(".mp4") && (!row.has("end") || /_[\d.]+_[\d.]+\.mp4$/.test(name));
    const video = [isCut ? cut : whole, name].filter(Boolean).join("/");
    const options = row.list("candidates") ?? [];
    return {
      id: `${task}-${place}`,
      clip: isCut && whole !== cut ? { video } : { ...span, video },
      ...choicesOf(row, "candidates", options),
      truth: readTextTruth(row, options) ?? "",
      task,
    };
  },
};
