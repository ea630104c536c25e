import { DEFAULT_TASK, type Item } from "../../evaluation/item.ts";
import type { Row } from "../table/row.ts";
import { choicesOf, readLetterTruth, readName, readReference, videoPath, withoutLetters } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

export const videoMmmuFormat: DatasetFormat = {
  required: ["id", "link_selected", "question", "answer"],
  optional: ["link_selected"],
  published: true,
  // They are in a folder for each discipline.
  elsewhere: () => ({ isNested: true }),
  read(row: Row): Item {
    const name = readName(row, "id") ?? "";
    // The three tracks ask about the same videos, under the same ids.
    const track = readName(row, "key_1") ?? /(Perception|Comprehension|Adaptation)[^/]*(\/[^/]*)?$/.exec(row.file)?.[1];
    const options = withoutLetters(row.list("options") ?? []);
    const asked = { row: row.number, question: row.text("question") ?? "", options };
    return {
      id: track ? `${track}-${name}` : name,
      clip: { video: videoPath(row, "id", `${name}.mp4`) },
      ...(options.length > 0 ? choicesOf(row, "options", options) : asked),
      truth: options.length > 0 ? (readLetterTruth(row, options) ?? "") : readReference(row, "answer"),
      task: /^[a-z]+_(.+)_\d+$/.exec(name)?.[1] ?? DEFAULT_TASK,
      ...(track && { strata: { track } }),
    };
  },
};
