import { DEFAULT_TASK, type Item } from "../../evaluation/item.ts";
import type { Row } from "../table/row.ts";
import { choicesOf, readLetterTruth, readName, readVideo, splitOptions } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

/** The authors file their questions by video and then by aspect. The Hub's form has columns for those. */
export const tempCompassFormats = [
  ["key_1", "key_2"],
  ["video_id", "dim"],
].map(
  ([video = "", aspect = ""]): DatasetFormat => ({
    required: [video, aspect, "question", "answer"],
    published: true,
    read(row: Row, place: number): Item {
      const { question, options } = splitOptions(row.text("question") ?? "");
      return {
        id: String(place),
        clip: { video: `${readVideo(row, video)}.mp4` },
        ...choicesOf(row, "question", options, question),
        truth: readLetterTruth(row, options) ?? "",
        task: readName(row, aspect) ?? DEFAULT_TASK,
      };
    },
  }),
);
