// Several models side by side. Confusion grows with the grid, so they are cut to the conditions and items that all have.
import type { MatchedGrid, MatchedModel, Overlap, Warning } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { counted, someOf, subjectOf } from "../../base/wording.ts";
import { type BudgetInput, sourceOf, withoutUndefined } from "./analysis/analysis.ts";
import { gridFigures } from "./analysis/figures.ts";
import { checkBudgets, onBudgets } from "./choose-grid.ts";
import { labelRow } from "./labels.ts";
import { overlapOf } from "./overlap.ts";
import { arrangeGrid, type Grid, gridValidity, metricOf } from "./table.ts";

interface Entrant {
  name: string;
  input: BudgetInput;
  conditions: string[];
}

interface Matched extends Entrant {
  grid: Grid;
}

/**
 * One matched grid for each dataset, source and metric that several models share. A model that would leave the others
 * with nothing in common is left out and named.
 */
export function matchGrids(inputs: BudgetInput[], budgets?: string[]): { grids: MatchedGrid[]; warnings: Warning[] } {
  const warnings: Warning[] = [];
  const warn = (message: string): number => warnings.push({ reason: "NOT_MATCHED", message });
  const grids = [...groupBy(inputs, datasetOf).values()].flatMap((ofDataset) => {
    const groups = [...groupBy(entrantsOf(ofDataset), ({ input }) => kindOf(input))];
    if (groups.length > 1) {
      const kinds = groups.map(([kind, own]) => `${someOf(own.map(({ name }) => name))} (${kind})`);
      warn(`Results of different sources or metrics are never matched: ${kinds.join("; ")}.`);
    }
    return groups.flatMap(([, entrants]) => {
      if (entrants.length < 2) return [];
      const matched = mostThatMatch(entrants, budgets);
      const others = entrants.filter(({ name }) => !matched.some((own) => own.name === name)).map(({ name }) => name);
      if (others.length > 0) warn(`Too few conditions or items in common for a matched grid: ${someOf(others)}.`);
      return matched.length > 0 ? [describe(matched)] : [];
    });
  });
  return { grids, warnings };
}

/** Puts all the inputs in one grid, or throws an error that says why they do not match. */
export function matchAll(request: { inputs: BudgetInput[]; budgets: string[] }): MatchedGrid {
  const { inputs, budgets } = request;
  const { grids, warnings } = matchGrids(inputs, budgets.length > 0 ? checkBudgets(budgets, inputs) : undefined);
  if (grids[0]?.models.length === inputs.length) return grids[0];
  const datasets = new Set(inputs.map(datasetOf)).size;
  const why = datasets > 1 ? `They are of ${datasets} different datasets.` : at(warnings, 0).message;
  throw new FramegaugeError("precondition", "NOT_MATCHED", `These evaluations cannot be matched. ${why}`);
}

function datasetOf({ provenance }: BudgetInput): string | undefined {
  return provenance.datasetDigest ?? provenance.dataset;
}

function kindOf(input: BudgetInput): string {
  return [sourceOf(input) ?? "no source given", metricOf(input)].filter(Boolean).join(", ");
}

function entrantsOf(inputs: BudgetInput[]): Entrant[] {
  const names = inputs.map(({ provenance }) => subjectOf(provenance));
  return inputs.map((input, index) => {
    const name = at(names, index);
    const isUnique = names.indexOf(name) === names.lastIndexOf(name);
    return {
      name: isUnique ? name : `${name} (${input.provenance.evaluation ?? index + 1})`,
      input,
      conditions: arrangeGrid(input).grid.conditions.map((condition) => condition.name),
    };
  });
}

/** Greedily adds each model that matches the group so far. Tries each starting model and keeps the largest group. */
function mostThatMatch(entrants: Entrant[], budgets?: string[]): Matched[] {
  let most = matchOf(entrants, budgets) ?? [];
  for (const [index, first] of entrants.entries()) {
    if (most.length >= entrants.length - index) break;
    let gathered: Matched[] | undefined;
    for (const next of entrants.slice(index + 1))
      gathered = matchOf([...(gathered ?? [first]), next], budgets) ?? gathered;
    if (gathered && gathered.length > most.length) most = gathered;
  }
  return most;
}

function matchOf(entrants: Entrant[], budgets?: string[]): Matched[] | undefined {
  const wanted = budgets ?? at(entrants, 0).conditions;
  const common = wanted.filter((name) => entrants.every(({ conditions }) => conditions.includes(name)));
  if (common.length < (budgets?.length ?? 2)) return undefined;
  const grids = entrants.map(({ input }) => arrangeGrid(onBudgets(input, common)).grid);
  // An id with two different right answers is two different items.
  const shared = new Set(
    [
      ...groupBy(
        grids.flatMap(({ rows }) => rows),
        ({ item }) => item,
      ),
    ]
      .filter(([, rows]) => rows.length === grids.length)
      .filter(([, rows]) => new Set(rows.flatMap(({ trials }) => at(trials, 0).truth ?? [])).size <= 1)
      .map(([item]) => item),
  );
  const { levels, continuous, conditions } = at(grids, 0);
  const isAlike = (grid: Grid): boolean =>
    grid.continuous === continuous && grid.conditions.length === conditions.length;
  if (shared.size === 0 || levels.length < 2 || !grids.every(isAlike)) return undefined;
  return entrants.map((entrant, index) => {
    const grid = at(grids, index);
    return { ...entrant, grid: { ...grid, rows: grid.rows.filter(({ item }) => shared.has(item)) } };
  });
}

function describe(matched: Matched[]): MatchedGrid {
  const { input, grid } = at(matched, 0);
  const conditions = grid.conditions.map(({ name }) => name);
  const labels = matched.map((own) => own.grid.rows.map((row) => labelRow(row, own.grid)));
  const models = matched.map((own, index): MatchedModel => {
    const figures = gridFigures(own.grid, at(labels, index));
    const { bestFixed = 0, oracle = 0, headroom = 0, confusion, textOverwrite, terminalRegression } = figures;
    const accuracies = new Map(figures.conditions.map(({ condition, accuracy }) => [condition, accuracy]));
    return {
      name: own.name,
      evaluation: own.input.provenance.evaluation,
      accuracies: conditions.map((name) => accuracies.get(name) as number),
      ...{ bestFixed, oracle, headroom, confusion, textOverwrite, terminalRegression },
      counts: figures.counts,
      intervals: figures.intervals,
      uninformative: gridValidity(own.grid).uninformative,
    };
  });
  const confused = labels.map((own) => new Set(own.filter((label) => label.confused).map(({ item }) => item)));
  const overlaps = confused.flatMap((a, first) =>
    confused.flatMap((b, second): Overlap[] => {
      if (second <= first) return [];
      const counts = { firstConfused: a.size, secondConfused: b.size, shared: [...a].filter((id) => b.has(id)).length };
      return [
        { first: at(models, first).name, second: at(models, second).name, ...overlapOf(counts, grid.rows.length) },
      ];
    }),
  );
  return withoutUndefined({
    dataset: input.provenance.dataset,
    source: sourceOf(input),
    conditions,
    items: grid.rows.length,
    models,
    overlaps,
    warnings: matched.flatMap((own) => cutWarning(own, conditions)),
  });
}

function cutWarning({ name, input, conditions, grid }: Matched, common: string[]): Warning[] {
  const otherConditions = conditions.filter((condition) => !common.includes(condition));
  const otherItems = new Set(input.results.map(({ item }) => item)).size - grid.rows.length;
  const cuts = [otherConditions.length > 0 && someOf(otherConditions), otherItems > 0 && counted(otherItems, "item")];
  const cut = cuts.filter(Boolean).join(", and ");
  return cut ? [{ reason: "CUT_TO_MATCH", message: `To match the others, ${name} goes without ${cut}.` }] : [];
}
