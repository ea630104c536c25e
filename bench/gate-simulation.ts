// Simulated evaluation pairs, checked by the gate. bench/gates.ts and the tests differ only in the number of runs.

import { range } from "../core/base/collections.ts";
import { judge } from "../core/comparison/gate/judge.ts";
import { type Rule, resolveRules } from "../core/comparison/gate/rules.ts";
import type { Columns, PairedTable } from "../core/protocols/common/score-table.ts";
import { ALONE } from "../core/protocols/position/conditions.ts";
import { EXAMPLE, EXAMPLE_CURVE, type Scenario, simulate } from "../core/protocols/position/evidence/simulation.ts";
import { position } from "../core/protocols/position/index.ts";
import type { GateResult } from "../protos/types.ts";

export const FLAT: number[] = EXAMPLE.curve;

const POSITIONS = FLAT.map((_, index) => index + 1);

export const COLUMNS: Columns = { protocol: "position", ...position.columns([ALONE, ...POSITIONS.map(String)], []) };

export function defaultRules({ tasks }: Pick<Scenario, "tasks"> = EXAMPLE): Rule[] {
  return resolveRules(undefined, { ...COLUMNS, tasks: tasks.map(({ task }) => task), hasBaseline: true });
}

export type Shift = [from: Partial<Scenario>, to: Partial<Scenario>];

/** Changes each task's accuracy on the clip alone, and optionally its accuracy in context. Both are in points. */
export function changed(
  alone: (own: number) => number,
  inContext = (own: number, _position: number) => alone(own),
): Partial<Scenario> {
  const tasks = EXAMPLE.tasks.map(({ accuracy, ...task }) => ({
    ...task,
    accuracy: alone(accuracy),
    curve: POSITIONS.map((at) => (100 * inContext(accuracy, at)) / alone(accuracy)),
  }));
  return { tasks };
}

const TWENTY = range(20).map((index) => ({ task: `task ${index}`, size: 1, accuracy: 76 }));

export const SHIFTS = {
  Unchanged: [{}, {}],
  "From flat to the example's curve": [{}, { curve: EXAMPLE_CURVE }],
  "One position loses 10 points": [
    {},
    changed(
      (own) => own,
      (own, position) => own - (position === 5 ? 10 : 0),
    ),
  ],
  "One task of 20 falls to chance": [
    { tasks: TWENTY },
    { tasks: TWENTY.with(0, { task: "task 0", size: 1, accuracy: 25 }) },
  ],
  "Everything loses exactly 5 points": [{}, changed((own) => own - 5)],
  "Alone 62 → 80, in context 59 → 66": [
    changed(
      () => 62,
      () => 59,
    ),
    changed(
      () => 80,
      () => 66,
    ),
  ],
} satisfies Record<string, Shift>;

export type Pair = PairedTable & Required<Pick<PairedTable, "baseline">>;

export function pairOf([from, to]: Shift, items: number, seed: number): Pair {
  return {
    ...COLUMNS,
    baseline: simulate({ ...EXAMPLE, ...from, items }, seed, 0),
    candidate: simulate({ ...EXAMPLE, ...to, items }, seed, 1),
  };
}

export function gatesOf(
  shift: Shift,
  items: number,
  runs: number,
  rules = defaultRules({ ...EXAMPLE, ...shift[0] }),
): GateResult[] {
  return range(runs).map((seed) => judge(pairOf(shift, items, seed), rules));
}

/** For each inconclusive run, the items that the default gate asked for, and its verdict once they were added. */
export function followAdvice(shift: Shift, items: number, runs: number): { asked?: number; after?: GateResult }[] {
  const rules = defaultRules();
  return range(runs).flatMap((seed) => {
    const first = pairOf(shift, items, seed);
    const { verdict, moreItems: asked } = judge(first, rules);
    if (verdict !== "inconclusive") return [];
    if (asked === undefined) return [{}];
    const more = pairOf(shift, asked, -1 - seed);
    const joined = (side: "baseline" | "candidate"): PairedTable["candidate"] => [
      ...first[side],
      ...more[side].map((item) => ({ ...item, item: `new-${item.item}`, clip: `new-${item.clip}` })),
    ];
    return [{ asked, after: judge({ ...first, baseline: joined("baseline"), candidate: joined("candidate") }, rules) }];
  });
}

export function percentOf<T>(values: T[], holds: (value: T) => boolean): number {
  return (100 * values.filter(holds).length) / values.length;
}
