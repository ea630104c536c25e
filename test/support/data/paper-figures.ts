import { range } from "../../../core/base/collections.ts";
import { buildReport } from "../../../core/protocols/report.ts";

export const CONDITIONS = [...range(10).map((index) => String(index + 1)), "alone"];

/** Items, then correct answers at positions 1 to 10 and alone, in the example that Video-LevelGauge's authors released. */
const COUNTS = {
  OCR: [185, 134, 134, 134, 134, 135, 136, 134, 131, 130, 133, 133],
  AP: [372, 238, 210, 207, 189, 190, 187, 197, 201, 206, 213, 249],
  OR: [215, 143, 144, 134, 133, 133, 133, 131, 133, 135, 140, 144],
  CP: [114, 76, 63, 63, 62, 60, 60, 58, 62, 62, 66, 71],
  RR: [102, 61, 49, 49, 51, 50, 49, 47, 51, 52, 53, 63],
  AR: [189, 103, 102, 96, 101, 101, 100, 99, 97, 97, 102, 112],
};

export const PAPER_TOTALS = Object.entries(COUNTS).flatMap(([task, [items, ...correct]]) =>
  CONDITIONS.map((condition, index) => ({ task, condition, items, correct: correct[index] })),
);

/** What the authors' code gives for those counts. */
export const PAPER_FIGURES = {
  sMeta: "64.851464",
  pMean: "89.588138",
  pRan: "12.396088",
  pVar: "11.681381",
  composite: "115.864078",
  slope: "-0.501931",
  linearMse: "9.602923",
  quadraticMse: "1.401641",
  pattern: "lost-in-the-middle",
};

/** A report's figures in the form of PAPER_FIGURES. */
export function figuresToSixDecimals({ position: { sMeta, pMean, pRan, pVar, composite, fit, pattern } }) {
  const figures = Object.entries({ sMeta, pMean, pRan, pVar, composite, ...fit });
  return { ...Object.fromEntries(figures.map(([name, value]) => [name, value.toFixed(6)])), pattern };
}

/** A table of trials that has the given totals. */
export function trialsWith(totals) {
  return totals.flatMap(({ task, condition, items, correct }) =>
    range(items).map((index) => ({
      item: `${task}-${index}`,
      clip: `${task}-${index}.mp4`,
      task,
      condition,
      ...(index < correct ? { outcome: "correct", score: 1 } : { outcome: "wrong", score: 0 }),
    })),
  );
}

export function reportOf(results, more = {}) {
  const provenance = { files: [], versions: {}, calibration: false, ...more.provenance };
  return buildReport({ kind: "trials", results, warnings: [], ...more, provenance });
}
