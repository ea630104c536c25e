import { at, groupBy, range } from "../base/collections.ts";
import type { Random } from "./random.ts";
import { addTo, type ItemScores } from "./scores.ts";

/** The task-weighted curves, in percent, of clips drawn with replacement. A task that is not drawn is left out. */
export function resampledCurves(items: ItemScores[], count: number, random: Random): number[][] {
  const clips = new Map([...groupBy(items, ({ clip }) => clip).keys()].map((clip, number) => [clip, number]));
  const conditions = range(at(items, 0).scores.length);
  const tasks = [...groupBy(items, ({ task }) => task).values()].map((own) => ({
    clipNumbers: own.map(({ clip }) => clips.get(clip) as number),
    columns: conditions.map((condition) => Float64Array.from(own, ({ scores }) => at(scores, condition))),
    times: new Float64Array(own.length),
  }));

  return range(count).map(() => {
    const draws = new Int32Array(clips.size);
    for (let draw = 0; draw < clips.size; draw++) (draws[random.below(clips.size)] as number)++;
    const sumOfMeans = conditions.map(() => 0);
    let tasksDrawn = 0;
    for (const { clipNumbers, columns, times } of tasks) {
      let size = 0;
      for (let item = 0; item < times.length; item++) {
        times[item] = draws[clipNumbers[item] as number] as number;
        size += times[item] as number;
      }
      if (size === 0) continue;
      const totals = columns.map((column) => weightedSum(column, times));
      addTo(sumOfMeans, totals, 1 / size);
      tasksDrawn += 1;
    }
    return sumOfMeans.map((total) => (100 * total) / tasksDrawn);
  });
}

function weightedSum(values: Float64Array, weights: Float64Array): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += (values[index] as number) * (weights[index] as number);
  return total;
}
