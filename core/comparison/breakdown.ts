// The mean accuracy of each task, or of each value of a stratum, and its change against a reference.
import type { GroupFigures } from "../../protos/types.ts";
import { at, groupBy } from "../base/collections.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { scoreOf, tallyTrials } from "../evaluation/tally.ts";
import { lowerBoundOf } from "../statistics/bounds.ts";
import { jackknife } from "../statistics/jackknife.ts";
import { asOneTask, pool, SIGNED } from "../statistics/pooled.ts";
import { mean } from "../statistics/summary.ts";
import type { Side } from "./compare.ts";
import { columnsOf, resultShapeOf } from "./result-shape.ts";

/** Stricter than usual, since a history repeats the test at every checkpoint. */
const ALPHA = 0.01;

type Row = Pick<TrialResult, "item" | "clip"> & { group: string | undefined; score: number };

/** Both sides are of one experiment. Items without the stratum are left out. */
export function breakDown({ by, side, reference }: { by: string; side: Side; reference?: Side }): GroupFigures[] {
  const before = new Map((reference ? rowsOf(reference, by) : []).map(({ item, score }) => [item, score]));
  const groups = [...groupBy(rowsOf(side, by), ({ group }) => group)].flatMap(([group, rows]) =>
    group === undefined ? [] : [{ group, rows }],
  );
  const kind = { isBinary: side.provenance.settings?.metric === undefined, isFixed: false };
  return groups
    .sort((a, b) => (a.group < b.group ? -1 : 1))
    .map(({ group, rows }) => {
      const { value: accuracy, interval } = pool(rows, ({ score }) => [score])(0);
      const figures = { group, items: rows.length, accuracy, interval, slipped: false };
      const paired = rows.filter(({ item }) => before.has(item));
      if (paired.length === 0) return figures;
      const both = ({ item, score }: Row): number[] => [before.get(item) as number, score];
      const change = pool(paired, both)(([earlier = 0, now = 0]) => now - earlier, SIGNED);
      const loss = jackknife(asOneTask(paired, both))(([earlier = 0, now = 0]) => earlier - now);
      const slipped = loss !== undefined && lowerBoundOf(loss, ALPHA / groups.length, kind) > 0;
      return { ...figures, change: change.value, changeInterval: change.interval, slipped };
    });
}

/** Each item's mean over the conditions that the default gate judges a task by. */
function rowsOf(side: Side, by: string): Row[] {
  const { conditions, averaged } = columnsOf(resultShapeOf(side));
  const results = side.results.filter(({ condition }) => conditions.includes(condition));
  return tallyTrials(results, conditions).items.map((trials) => {
    const { item, clip, task, strata = {} } = at(trials, 0);
    const group = by === "task" ? task : Object.hasOwn(strata, by) ? strata[by] : undefined;
    return {
      item,
      clip,
      group,
      score: mean(trials.filter(({ condition }) => averaged.includes(condition)).map(scoreOf)),
    };
  });
}
