// Two runs of one grid. Their metrics may agree while their items do not, so both are given.
import type { Agreement, ReplicatedFigure, Replication } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { type BudgetInput, sourceOf } from "../../protocols/budget/analysis/analysis.ts";
import { onBudgets } from "../../protocols/budget/choose-grid.ts";
import { type ItemLabels, isBetter, labelRow } from "../../protocols/budget/labels.ts";
import { arrangeGrid, type Grid, type GridRow, metricOf } from "../../protocols/budget/table.ts";
import { intervalAround } from "../../statistics/interval.ts";
import { marginOf, pairedJackknife, type Statistic } from "../../statistics/jackknife.ts";
import { asOneTask, headroomOf, pool, SIGNED, withOracle } from "../../statistics/pooled.ts";
import { totalsOf } from "../../statistics/scores.ts";
import { mean, sum } from "../../statistics/summary.ts";
import { ALPHA, byVideo, countVideos, namesOf } from "./by-video.ts";

type Pair<T> = [T, T];

const LABELS: Record<string, (labels: ItemLabels) => unknown> = {
  trajectory: ({ trajectory }) => trajectory,
  class: ({ trajectoryClass }) => trajectoryClass,
  confused: ({ confused }) => confused,
  overwritten: ({ overwritten }) => overwritten,
  "terminal-regression": ({ terminalRegression }) => terminalRegression,
  "best-condition": ({ bestCondition }) => bestCondition ?? "",
};

/** Settings that only choose the conditions and the items, which are cut to what both have. */
const SCOPE = ["budgets", "repeatControl", "frameCeiling", "sampleItems", "limitClips", "where"];

export function replicate(first: BudgetInput, second: BudgetInput): Replication {
  const grids = commonGrids(first, second);
  const [{ rows, conditions, continuous }] = grids;
  const names = namesOf(grids[0]);
  const labels = both(grids, (grid) => grid.rows.map((row) => labelRow(row, grid)));
  const scores = both(grids, (grid) => grid.rows.map((row) => withOracle(row.scores)));
  const ofScores = figuresOf(rows, scores);
  const ofConfusion = figuresOf(
    rows,
    both(labels, (own) => own.map(({ confused }) => [Number(confused)])),
  );
  const isDefined = ([name, read]: [string, (labels: ItemLabels) => unknown]): boolean =>
    name === "overwritten" ? !at(conditions, 0).budget : read(at(labels[0], 0)) !== undefined;
  return {
    first: first.provenance,
    second: second.provenance,
    differences: differencesOf(first, second),
    fresh: isFresh(first, second),
    items: rows.length,
    videos: countVideos(rows),
    conditions: names.map((name, column) => {
      const [a, b] = both(scores, (own) => own.map((row) => at(row, column + 1)));
      const same = a.map((score, row) => !isBetter(score, at(b, row)) && !isBetter(at(b, row), score));
      return {
        agreement: { ...agreementOf(name, rows, same), kappa: continuous ? undefined : kappaOf(a, b) },
        accuracy: ofScores(name, (means) => at(means, column + 1), names.length),
      };
    }),
    agreements: Object.entries(LABELS)
      .filter(isDefined)
      .map(([name, read]) => {
        const [a, b] = both(labels, (own) => own.map(read));
        return {
          ...agreementOf(
            name,
            rows,
            a.map((label, row) => label === b[row]),
          ),
          kappa: kappaOf(a, b),
        };
      }),
    figures: [
      ofScores("headroom", headroomOf),
      ofScores("oracle", (means) => at(means, 0)),
      ofScores("best-fixed", (means) => Math.max(...means.slice(1))),
      ofConfusion("confusion", (means) => at(means, 0)),
    ],
  };
}

function both<T, Result>([first, second]: Pair<T>, map: (one: T) => Result): Pair<Result> {
  return [map(first), map(second)];
}

/** The same rows and the same columns, in the same order. */
function commonGrids(first: BudgetInput, second: BudgetInput): Pair<Grid> {
  const refusal = (why: string): FramegaugeError =>
    new FramegaugeError("precondition", "NOT_A_REPLICATION", `One of these runs cannot replicate the other. ${why}`);
  const differ = ([a, b]: Pair<unknown>): boolean => a !== undefined && b !== undefined && a !== b;
  const inputs: Pair<BudgetInput> = [first, second];
  if (differ(both(inputs, ({ provenance }) => provenance.datasetDigest))) throw refusal("Their datasets differ.");
  const [own, others] = both(inputs, (input) => namesOf(arrangeGrid(input).grid));
  const common = own.filter((name) => others.includes(name));
  const [a, b] = both(inputs, (input) => arrangeGrid(onBudgets(input, common)).grid);
  if (a.levels.length < 2 || a.conditions.length !== b.conditions.length) {
    throw refusal(`They need two costs in common, and have ${own.join(", ")} against ${others.join(", ")}.`);
  }
  if (differ(both(inputs, metricOf)) || a.continuous !== b.continuous) throw refusal("They are scored differently.");

  const order = namesOf(a).map((name) => namesOf(b).indexOf(name));
  const twins = new Map(b.rows.map((row) => [row.item, row]));
  const pairs = byVideo(a.rows).flatMap((row): Pair<GridRow>[] => {
    const twin = twins.get(row.item);
    if (!twin || differ(both([row, twin], ({ trials }) => at(trials, 0).truth))) return [];
    return [[row, { ...row, scores: order.map((column) => at(twin.scores, column)) }]];
  });
  if (pairs.length === 0) throw refusal("No item has a reply under the whole grid in both.");
  return both([0, 1], (side) => ({ ...a, rows: pairs.map((pair) => at(pair, side)) }));
}

function figuresOf(
  rows: GridRow[],
  values: Pair<number[][]>,
): (name: string, statistic: Statistic, tests?: number) => ReplicatedFigure {
  const tables = both(values, (own) => asOneTask(rows, (_, row) => at(own, row)));
  const means = both(tables, (table) => totalsOf(table).map((total) => (100 * total) / rows.length));
  const estimate = pairedJackknife(...tables);
  return (name, statistic, tests = 1) => {
    const [first, second] = both(means, statistic);
    const found = estimate(statistic);
    const differs = found !== undefined && Math.abs(found.value) > marginOf(found, 1 - ALPHA / (2 * tests)) + 1e-9;
    return {
      name,
      first,
      second,
      difference: second - first,
      interval: found && intervalAround(found, SIGNED),
      differs,
    };
  };
}

function agreementOf(name: string, rows: GridRow[], same: boolean[]): Agreement {
  const { value, interval } = pool(rows, (_, row) => [Number(same[row])])(0);
  return { name, agreement: value, interval, differing: same.filter((agrees) => !agrees).length };
}

/** Undefined where every item has one and the same label. */
function kappaOf(a: unknown[], b: unknown[]): number | undefined {
  const [first, second] = both([a, b], (labels) => groupBy(labels, (label) => label));
  const chance =
    sum([...first].map(([label, { length }]) => length * (second.get(label)?.length ?? 0))) / a.length ** 2;
  return chance === 1 ? undefined : (mean(a.map((label, row) => Number(label === b[row]))) - chance) / (1 - chance);
}

function differencesOf(first: BudgetInput, second: BudgetInput): string[] {
  const [a, b] = both([first, second], (input): Record<string, unknown> => {
    const { model, checkpoint, settings } = input.provenance;
    return { model, checkpoint, ...settings, source: sourceOf(input) };
  });
  const isShort = (value: unknown): boolean => typeof value !== "object" && String(value).length <= 60;
  return [...new Set([...Object.keys(a), ...Object.keys(b)])]
    .filter((name) => !SCOPE.includes(name) && digestOf([a[name]]) !== digestOf([b[name]]))
    .map((name) => ([a[name], b[name]].every(isShort) ? `${name}: ${a[name] ?? "none"}, ${b[name] ?? "none"}` : name));
}

/** The response cache is keyed by checkpoint and `replicate`. Two sources still share `text`, and any equal frames. */
function isFresh(first: BudgetInput, second: BudgetInput): boolean | undefined {
  const [a, b] = both([first, second], ({ provenance: { model, checkpoint, settings } }) =>
    settings && checkpoint ? digestOf([model, checkpoint, settings.replicate]) : undefined,
  );
  return a && b ? a !== b : undefined;
}
