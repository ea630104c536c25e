// A benchmark's own figure.
import type { BenchmarkReport, Recipe, Warning } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { counted } from "../../base/wording.ts";
import { RECIPES, type RecipeDefinition } from "../../evaluation/recipes.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { scoreOf, type Tally } from "../../evaluation/tally.ts";
import { mean, sum } from "../../statistics/summary.ts";

/** What is averaged: an item or, in Video-MME-v2, a video's four. `trial` gives its task and strata. */
interface Unit {
  trial: TrialResult;
  score: number;
}

const WAYS = { pooled: "pooled over items", tasks: "the mean over tasks", groups: "the score of groups of four" };
const DURATIONS = ["short", "medium", "long"];
const SQUARES = [0, 1 / 16, 4 / 16, 9 / 16, 1];

/** For each structure of a logic group: its scores, and the place at which two questions may stand in for each other. */
const CHAINS = new Map([
  ["[1,2,3,4]", { scores: SQUARES, pair: -1 }],
  ["[1,[2,3],4]", { scores: [0, 1 / 12, 4 / 12, 7 / 12, 1], pair: 1 }],
  ["[[1,2],3,4]", { scores: [0, 0.1, 0.2, 0.5, 1], pair: 0 }],
]);

export function benchmarkOf(recipe: Recipe, { items }: Tally): { benchmark?: BenchmarkReport; warnings: Warning[] } {
  const { title, averaging, breakdown } = RECIPES[recipe];
  let leftOut = 0;
  const scores = [...groupBy(items.flat(), ({ condition }) => condition)].flatMap(([condition, trials]) => {
    const units = averaging === "groups" ? groupsOf(trials) : trials.map((trial) => ({ trial, score: scoreOf(trial) }));
    if (averaging === "groups") leftOut = trials.length - 4 * units.length;
    const groups = [...groupBy(units, ({ trial }) => (breakdown === "task" ? trial.task : trial.strata?.[breakdown]))]
      .flatMap(([group, own]) => (group === undefined ? [] : [{ group, score: average(own, "pooled") }]))
      .sort(
        (a, b) =>
          DURATIONS.indexOf(a.group) - DURATIONS.indexOf(b.group) ||
          a.group.localeCompare(b.group, "en", { numeric: true }),
      );
    return units.length > 0 ? [{ condition, score: average(units, averaging), groups }] : [];
  });
  const message = `${title}'s score leaves out ${counted(leftOut, "item")}, since it needs all four of a video, with their group's type and structure.`;
  return {
    ...(scores.length > 0 && { benchmark: { recipe, title: `${title}: ${WAYS[averaging]}`, scores } }),
    warnings: leftOut > 0 ? [{ reason: "GROUPS_INCOMPLETE", message }] : [],
  };
}

function average(units: Unit[], averaging: RecipeDefinition["averaging"]): number {
  if (averaging !== "tasks") return 100 * mean(units.map(({ score }) => score));
  return mean([...groupBy(units, ({ trial }) => trial.task).values()].map((own) => average(own, "pooled")));
}

function groupsOf(trials: TrialResult[]): Unit[] {
  return [...groupBy(trials, ({ clip }) => clip).values()].flatMap((own) => {
    const ordered = own.toSorted((a, b) => a.item.localeCompare(b.item, "en", { numeric: true }));
    const score = own.length === 4 ? groupScore(ordered.map(scoreOf), at(ordered, 0).strata) : undefined;
    // Only the last question has the group's level.
    return score === undefined ? [] : [{ trial: at(ordered, 3), score }];
  });
}

function groupScore(marks: number[], strata: TrialResult["strata"] = {}): number | undefined {
  if (strata.group_type === "relevance") return SQUARES[sum(marks)];
  const chain = CHAINS.get(strata.group_structure?.replaceAll(" ", "") ?? "");
  const reached = [...marks, 0].indexOf(0);
  return chain?.scores[reached === chain.pair && marks[reached + 1] ? reached + 1 : reached];
}
