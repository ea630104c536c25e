// Whether a budget chosen for each item beats the best fixed one, on videos that the chooser has not seen.
import type { FeatureGroup, PolicyScore, Selector, SelectorKind, Selectors } from "../../../protos/types.ts";
import { at, groupBy, range } from "../../base/collections.ts";
import { type Grid, type GridRow, visualColumns } from "../../protocols/budget/table.ts";
import { headroomOf, pick, pool, SIGNED } from "../../statistics/pooled.ts";
import { type Random, seededRandom } from "../../statistics/random.ts";
import { mean, sum } from "../../statistics/summary.ts";
import { byVideo, namesOf, videoOf } from "./by-video.ts";
import { type Feature, tamed } from "./features.ts";
import { featuresByKind, type SelectorFeature } from "./selector-features.ts";
import { choose, type Fold, keeping, makeFolds, trainWithoutEach } from "./selector-model.ts";

const FOLDS = 5;
const FEWEST_VIDEOS = 20;
const SHUFFLES = 5;

export function learnSelectors(grid: Grid, ofItems: Feature[], seed: number): Selectors {
  const { rows } = grid;
  const videos = [...groupBy(range(rows.length), (row) => videoOf(at(rows, row))).values()];
  if (videos.length < FEWEST_VIDEOS) {
    return { folds: 0, selectors: [], whyNot: `It takes ${FEWEST_VIDEOS} videos, and there are ${videos.length}.` };
  }
  const dealt = seededRandom(seed, "selector folds").shuffled(videos);
  const members = range(FOLDS).map((fold) => dealt.filter((_, place) => place % FOLDS === fold).flat());
  const scores = grid.conditions.map((_, column) => rows.map((row) => at(row.scores, column)));
  const totals = scores.map(sum);
  const best = totals.indexOf(Math.max(...totals));
  const selectors = featuresByKind(grid, ofItems).map(([kind, features]) => {
    const folds = makeFolds(
      features.map(({ values }) => tamed(values)),
      scores,
      members,
    );
    return assess(grid, kind, features, folds, seededRandom(seed, "selector importance", kind));
  });
  return {
    folds: FOLDS,
    bestFixed: scoreOf(
      grid,
      at(namesOf(grid), best),
      rows.map(() => best),
    ),
    oracle: scoreOf(
      grid,
      "oracle",
      rows.map((row) => row.scores.indexOf(Math.max(...row.scores))),
    ),
    vote: selectors.some(({ kind }) => kind === "probing")
      ? scoreOf(
          grid,
          "vote",
          rows.map((row) => voteOf(grid, row)),
          visualColumns(grid),
        )
      : undefined,
    selectors,
    whyNot: selectors.length === 0 ? "No feature differs between the items." : undefined,
  };
}

function assess(grid: Grid, kind: SelectorKind, features: SelectorFeature[], folds: Fold[], random: Random): Selector {
  const models = trainWithoutEach(folds);
  const choices = choose(folds, models);
  const probes = [...new Set(features.flatMap(({ reads }) => reads))].sort((a, b) => a - b);
  const score = scoreOf(grid, kind, choices, probes);
  // Replies that agree are more often right, even if no budget suits any item. A majority vote gains that too.
  const rivals = (row: GridRow): number[] =>
    kind === "probing" ? [...row.scores, at(row.scores, voteOf(grid, row))] : row.scores;
  const gain = pool(byVideo(grid.rows), (row, index) => [at(row.scores, at(choices, index)), ...rivals(row)])(
    headroomOf,
    SIGNED,
  );
  const lossWith = (others: number[]): number => score.accuracy - accuracyOf(grid, others);

  const all = range(features.length);
  const groups = [...groupBy(all, (index) => at(features, index).group)].map(([name, own]): FeatureGroup => {
    const without = keeping(
      folds,
      all.filter((index) => !own.includes(index)),
    );
    const shuffledFolds = (): Fold[] => folds.map((fold) => shuffling(fold, own, random));
    return {
      name,
      features: own.length,
      needsTruth: at(features, at(own, 0)).needsTruth,
      importance: mean(range(SHUFFLES).map(() => lossWith(choose(shuffledFolds(), models)))),
      ablation: lossWith(choose(without, trainWithoutEach(without))),
    };
  });
  const counts = namesOf(grid).map((name, column) => [name, choices.filter((choice) => choice === column).length]);
  return {
    kind,
    score,
    gain: gain.value,
    gainInterval: gain.interval ?? { low: -100, high: 100 },
    probes: pick(namesOf(grid), probes),
    choices: Object.fromEntries(counts),
    groups,
  };
}

/** A condition whose answer most budgets with frames share. The largest budget wins a tie. */
function voteOf(grid: Grid, { trials }: GridRow): number {
  const voters = visualColumns(grid).toReversed();
  const votes = voters.map((column) => {
    const { choice } = at(trials, column);
    return choice === undefined ? 0 : voters.filter((other) => at(trials, other).choice === choice).length;
  });
  return voters[votes.indexOf(Math.max(...votes))] ?? 0;
}

/** The features move together, so that each item gets values that some item really has. */
function shuffling(fold: Fold, features: number[], random: Random): Fold {
  const order = random.shuffled(range(fold.items.length));
  const columns = fold.columns.map((column, index) => (features.includes(index - 1) ? pick(column, order) : column));
  return { ...fold, columns };
}

function accuracyOf({ rows }: Grid, choices: number[]): number {
  return 100 * mean(rows.map(({ scores }, row) => at(scores, at(choices, row))));
}

function scoreOf(grid: Grid, name: string, choices: number[], probes: number[] = []): PolicyScore {
  const paid = (price: "frames" | "costs"): number =>
    mean(grid.rows.map((row, index) => sum(pick(row[price], [...new Set([...probes, at(choices, index)])]))));
  return { name, accuracy: accuracyOf(grid, choices), frames: paid("frames"), cost: paid("costs") };
}
