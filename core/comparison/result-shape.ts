// What one side of a comparison asked, whether or not it has been answered yet.
import type { Protocol, Provenance } from "../../protos/types.ts";
import { range } from "../base/collections.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { arrangeGrid } from "../protocols/budget/table.ts";
import type { Columns } from "../protocols/common/score-table.ts";
import { ALONE, BLIND, positionsOf } from "../protocols/position/conditions.ts";
import { protocolOf } from "../protocols/report.ts";
import type { Side } from "./compare.ts";

export type ItemFacts = Pick<TrialResult, "item" | "clip" | "task" | "question" | "options" | "truth">;

export interface Outline {
  provenance: Provenance;
  conditions: string[];
  items: ItemFacts[];
  /** These are what the rows say, for results that state no settings. */
  source?: string;
  metric?: string;
  continuous?: boolean;
}

export function outlineOf({ provenance, results, source, metric }: Side): Outline {
  const named = [...new Set([...plannedConditions(provenance), ...results.map(({ condition }) => condition)])];
  const isBudget = protocolOf({ provenance, results, conditions: named }) === "budget";
  return {
    provenance,
    conditions: isBudget ? arrangeGrid({ results, conditions: named }).grid.conditions.map(({ name }) => name) : named,
    items: [...new Map(results.map((trial) => [trial.item, trial])).values()],
    source,
    metric,
    continuous: results.some(({ outcome, score = 0 }) => outcome === "scored" || (score > 0 && score < 1)),
  };
}

/** A stopped evaluation may have no result at all under some condition. */
function plannedConditions({ settings = {} }: Provenance): string[] {
  const { budgets = [], frameCeiling, blind, positions, atPositions = [] } = settings;
  // Which budgets a ceiling leaves out depends on the videos, and only the results tell.
  if (settings.protocol === "budget") return frameCeiling === undefined ? budgets : [];
  if (blind) return [BLIND];
  if (positions === undefined) return [];
  return [ALONE, ...(atPositions.length > 0 ? atPositions : range(positions).map((index) => index + 1)).map(String)];
}

export function protocolIn({ provenance, conditions }: Omit<Outline, "items">): Protocol {
  return protocolOf({ provenance, conditions, results: [] });
}

export function isContinuous({ provenance, continuous = false }: Omit<Outline, "items">): boolean {
  return continuous || provenance.settings?.metric !== undefined;
}

/** The repeat control's shifted budgets, and tagged fallbacks, get no column. */
export function columnsOf(outline: Omit<Outline, "items">): Columns {
  const { conditions } = outline;
  const none = { alone: false, positions: [], continuous: isContinuous(outline), outcomes: true };
  if (protocolIn(outline) === "budget") {
    const { grid } = arrangeGrid({ results: [], conditions });
    return { ...none, grid: { budgets: grid.conditions.map(({ name }) => name), hasSteps: grid.levels.length > 1 } };
  }
  if (conditions.length === 1 && conditions[0] === BLIND) return { ...none, blind: true };
  return { ...none, alone: conditions.includes(ALONE), positions: positionsOf(conditions) };
}
