// Whether a curve drops where the model's other runs do not. That is more likely a fault of the run than of the model.
import type { CurveCheck, CurveFall } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { type Grid, ladderOf, visualColumns } from "../../protocols/budget/table.ts";
import { intervalAround } from "../../statistics/interval.ts";
import { type JackknifeEstimate, jackknife, MIN_CLIPS, marginOf } from "../../statistics/jackknife.ts";
import { asOneTask, pick, SIGNED } from "../../statistics/pooled.ts";
import { sum } from "../../statistics/summary.ts";
import { ALPHA, byVideo, countVideos, namesOf } from "./by-video.ts";

/** What the check needs of a run, so that many can be held at once. */
export interface Curve {
  name: string;
  changes: Change[];
}

interface Change extends JackknifeEstimate {
  from: string;
  to: string;
}

/** The change from each visual step of the ladder to each larger one. */
export function curveOf(name: string, grid: Grid): Curve {
  const steps = ladderOf(grid).filter((column) => visualColumns(grid).includes(column));
  const names = pick(namesOf(grid), steps);
  const estimate = jackknife(asOneTask(byVideo(grid.rows), ({ scores }) => pick(scores, steps)));
  const changes = names.flatMap((to, high) =>
    names.slice(0, high).flatMap((from, low) => {
      const change = estimate((curve) => at(curve, high) - at(curve, low));
      return change ? [{ ...change, from, to }] : [];
    }),
  );
  return { name, changes };
}

export function checkCurve(grid: Grid, others: Curve[]): CurveCheck {
  const { changes } = curveOf("", grid);
  if (changes.length === 0) {
    const videos = countVideos(grid.rows);
    const whyNot =
      videos < MIN_CLIPS ? `It takes ${MIN_CLIPS} videos, and there are ${videos}.` : "It takes two visual conditions.";
    return { otherRuns: [], falls: [], whyNot };
  }
  const alike = ({ from, to }: Change, curve: Curve): Change[] =>
    curve.changes.filter((other) => other.from === from && other.to === to);
  const falls = changes
    .filter((change) => isBelowZero(change, 1 - ALPHA / changes.length))
    .map((change) =>
      fallOf(
        change,
        others.flatMap((curve) => alike(change, curve)),
      ),
    )
    .sort((a, b) => Number(b.anomalous) - Number(a.anomalous) || a.change - b.change);
  return {
    otherRuns: others.filter((curve) => changes.some((own) => alike(own, curve).length > 0)).map(({ name }) => name),
    // One drop for each condition at which a drop ends.
    falls: [...groupBy(falls, ({ to }) => to).values()].map((own) => at(own, 0)),
  };
}

function isBelowZero(change: JackknifeEstimate, confidence = 1 - ALPHA): boolean {
  return change.value + marginOf(change, confidence) < 0;
}

function fallOf(own: Change, others: Change[]): CurveFall {
  const { from, to, value } = own;
  const fall = { from, to, change: value, interval: intervalAround(own, SIGNED), otherRuns: others.length };
  if (others.length === 0) return { ...fall, anomalous: false };
  const videos = others.map(({ freedom }) => freedom + 1);
  const meanOf = (field: "value" | "standardError"): number =>
    sum(others.map((other, index) => other[field] * at(videos, index))) / sum(videos);
  // Runs on the same items have correlated errors. Their mean standard error is an upper bound on that of their mean.
  const usual = { ...own, value: meanOf("value"), standardError: meanOf("standardError") };
  const gap = { ...own, value: value - usual.value, standardError: Math.hypot(own.standardError, usual.standardError) };
  return { ...fall, otherChange: usual.value, anomalous: isBelowZero(gap) && !isBelowZero(usual) };
}
