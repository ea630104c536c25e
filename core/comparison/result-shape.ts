// What one side of a comparison asked, whether or not it has been answered yet.
import type { Provenance } from "../../protos/types.ts";
import type { TrialResult } from "../evaluation/results.ts";
import type { Columns } from "../protocols/common/score-table.ts";
import { type AnyProtocol, protocolOf } from "../protocols/index.ts";
import type { Side } from "./compare.ts";

export type ItemFacts = Pick<TrialResult, "item" | "clip" | "task" | "question" | "options" | "truth">;

export interface ResultShape {
  provenance: Provenance;
  conditions: string[];
  items: ItemFacts[];
  /** Taken from the rows, for results that state no settings. */
  source?: string;
  metric?: string;
  continuous?: boolean;
}

export function resultShapeOf({ provenance, results, source, metric }: Side): ResultShape {
  const asked = results.map(({ condition }) => condition);
  const protocol = protocolOf(asked, provenance);
  // A stopped evaluation may have no result at all under some condition.
  const named = [...new Set([...protocol.conditions.planned(provenance.settings ?? {}), ...asked])];
  return {
    provenance,
    conditions: protocol.columns(named, results).conditions,
    items: [...new Map(results.map((trial) => [trial.item, trial])).values()],
    source,
    metric,
    continuous: results.some(({ outcome, score = 0 }) => outcome === "scored" || (score > 0 && score < 1)),
  };
}

export function protocolIn({ provenance, conditions }: ResultShape): AnyProtocol {
  return protocolOf(conditions, provenance);
}

export function isContinuous({ provenance, continuous = false }: ResultShape): boolean {
  return continuous || provenance.settings?.metric !== undefined;
}

/** The columns for some of the shape's conditions. Default: all of them. */
export function columnsOf(shape: ResultShape, conditions = shape.conditions): Columns {
  const protocol = protocolIn(shape);
  return {
    protocol: protocol.name,
    ...protocol.columns(conditions, []),
    continuous: isContinuous(shape),
    outcomes: true,
  };
}
