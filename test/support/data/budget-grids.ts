import { range } from "../../../core/base/collections.ts";
import { buildReport } from "../../../core/protocols/report.ts";

export const GRID = ["text", "16f", "32f", "64f"];

/** Stable Curves, Unstable Items: Qwen2.5-VL-7B's items on Video-MME short, by trajectory from 0000 to 1111. */
export const QWEN_PATTERNS = [138, 26, 9, 42, 10, 17, 10, 239, 27, 8, 2, 16, 11, 7, 8, 216];

export const QWEN_MARKS = QWEN_PATTERNS.flatMap((count, bits) =>
  range(count).map(() => bits.toString(2).padStart(4, "0")),
);

/** An item for each text of marks: 1 correct, 0 wrong, x failed and - missing. A list holds continuous scores. */
export function trialsOf(marks, conditions = GRID, more = () => ({})) {
  return marks.flatMap((own, number) =>
    conditions.flatMap((condition, column) => {
      const mark = own[column];
      const outcome = typeof mark === "number" ? "scored" : { 1: "correct", 0: "wrong", x: "failed" }[mark];
      const item = { item: `q${String(number).padStart(3, "0")}`, clip: `v${number % 262}`, task: "all" };
      const score = mark === "x" ? undefined : Number(mark);
      return outcome ? [{ ...item, condition, outcome, score, ...more(number, column) }] : [];
    }),
  );
}

export function inputOf(results, { provenance, ...more } = {}) {
  return {
    kind: "trials",
    results,
    warnings: [],
    ...more,
    provenance: { files: [], versions: {}, calibration: false, ...provenance },
  };
}

export const reportOf = (results, more) => buildReport(inputOf(results, more));

export const times = (count, ...marks) => range(count).flatMap(() => marks);

export const reasonsOf = ({ warnings }) => warnings.map(({ reason }) => reason);
