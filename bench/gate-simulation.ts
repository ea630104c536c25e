// Pairs of simulated evaluations, put through the gate. bench/gates.ts and the tests differ only in their runs.
import { range } from "../core/collections.ts";
import type { PairedTable } from "../core/comparison/table.ts";
import { judge } from "../core/gate/judge.ts";
import { resolveRules } from "../core/gate/rules.ts";
import { EXAMPLE, simulate } from "../core/position/evidence/simulation.ts";
import type { GateResult, GateRule } from "../protos/types.ts";

export const FLAT: number[] = EXAMPLE.curve;

export const COLUMNS = { alone: true, positions: FLAT.map((_, index) => index + 1) };

export const DEFAULT_RULES: GateRule[] = resolveRules(undefined, { ...COLUMNS, tasks: [], hasBaseline: true });
export const STRICT_RULES: GateRule[] = DEFAULT_RULES.map((rule) => ({ ...rule, tolerance: 0 }));

export interface Shift {
  items: number;
  from: number[];
  to: number[];
}

export function pairOf(
  { items, from, to }: Shift,
  seed: number,
): PairedTable & Required<Pick<PairedTable, "baseline">> {
  return {
    ...COLUMNS,
    baseline: simulate({ ...EXAMPLE, items, curve: from }, seed, 0),
    candidate: simulate({ ...EXAMPLE, items, curve: to }, seed, 1),
  };
}

export function gatesOf(shift: Shift, runs: number): { usual: GateResult; strict: GateResult }[] {
  return range(runs).map((seed) => {
    const table = pairOf(shift, seed);
    return { usual: judge(table, DEFAULT_RULES), strict: judge(table, STRICT_RULES) };
  });
}

/** For each inconclusive run, the items that the default gate asked for, and its verdict once they were added. */
export function followAdvice(shift: Shift, runs: number): { asked?: number; after?: GateResult }[] {
  return range(runs).flatMap((seed) => {
    const first = pairOf(shift, seed);
    const { verdict, moreItems: asked } = judge(first, DEFAULT_RULES);
    if (verdict !== "inconclusive") return [];
    if (asked === undefined) return [{}];
    const more = pairOf({ ...shift, items: asked }, -1 - seed);
    const joined = (side: "baseline" | "candidate"): PairedTable["candidate"] => [
      ...first[side],
      ...more[side].map((item) => ({ ...item, item: `new-${item.item}`, clip: `new-${item.clip}` })),
    ];
    return [
      {
        asked,
        after: judge({ ...first, baseline: joined("baseline"), candidate: joined("candidate") }, DEFAULT_RULES),
      },
    ];
  });
}

export function percentOf<T>(values: T[], holds: (value: T) => boolean): number {
  return (100 * values.filter(holds).length) / values.length;
}
