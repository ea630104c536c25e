// Simulated explanations, through the product's own stages. bench/explain.ts and the tests differ in the number of runs.
import { at, groupBy } from "../core/base/collections.ts";
import type { TrialResult } from "../core/evaluation/results.ts";
import { unknownProvenance } from "../core/formats/results/provenance.ts";
import { depthsOf, VARIANTS, type Variant } from "../core/protocols/explain/conditions.ts";
import type { ExplainSettings } from "../core/protocols/explain/settings.ts";
import { type Ask, asksOf, conditionOf, conditionsOf, HALF, lastStageOf } from "../core/protocols/explain/stages.ts";
import { ALONE } from "../core/protocols/position/conditions.ts";
import { EXAMPLE, EXAMPLE_CURVE, simulate } from "../core/protocols/position/evidence/simulation.ts";
import { buildReport, chooseNextStage } from "../core/protocols/report.ts";
import { resolveSettings } from "../core/protocols/settings.ts";
import { mean } from "../core/statistics/summary.ts";
import type { Cause, Choices, ExplainReport, Remedy } from "../protos/types.ts";

export interface Planted {
  /** In points, at the three worst positions. The curve has the shape of the authors' example. */
  loss: number;
  /** They share the loss equally. */
  causes: Cause[];
  /** It halves the loss. */
  remedy?: Remedy;
  /** What naming the segment adds at every position, in points, whatever the cause. */
  pointerGain?: number;
  /** The mean RS at each length. Default: 100. */
  lengths?: Record<number, number>;
}

const SETTINGS = resolveSettings({ protocol: "explain" }) as ExplainSettings;
const POSITIONS = EXAMPLE_CURVE.map((_, index) => index + 1);
const ACCURACY = mean(EXAMPLE.tasks.map(({ accuracy }) => accuracy));
const WORST = 100 - mean(EXAMPLE_CURVE.toSorted((a, b) => a - b).slice(0, 3));

const ASKS: Ask[] = [
  { positions: POSITIONS },
  ...(Object.keys(VARIANTS) as Variant[]).map((variant) => ({ variant, positions: POSITIONS })),
  ...SETTINGS.lengths.map((length) => ({ length, positions: depthsOf(length) })),
];
const CELLS = ASKS.flatMap((ask) => ask.positions.map((position) => ({ ask, position })));
const COLUMNS = new Map(
  [ALONE, ...CELLS.map(({ ask, position }) => conditionOf(ask, position))].map((name, column) => [name, column]),
);

function relativeScoreOf({ variant, length }: Ask, position: number, planted: Planted): number {
  const { loss, causes, remedy, pointerGain = 0, lengths = {} } = planted;
  if (length) return lengths[length] ?? 100;
  const gone: Cause[] = variant === "blank" ? ["finding", "mixing"] : variant === "pointed" ? ["finding"] : [];
  const isRemedied = remedy && (variant === remedy || variant === "both");
  const share = isRemedied ? 0.5 : causes.filter((cause) => !gone.includes(cause)).length / causes.length;
  const points = (share * loss * (100 - at(EXAMPLE_CURVE, position - 1))) / WORST - (gone.length > 0 ? pointerGain : 0);
  return 100 - (100 * points) / ACCURACY;
}

export function simulatedExplanation(items: number, planted: Planted, seed: number): ExplainReport {
  const curve = CELLS.map(({ ask, position }) => relativeScoreOf(ask, position, planted));
  const clips = [...groupBy(simulate({ ...EXAMPLE, items, curve }, seed), ({ clip }) => clip)];
  const results: TrialResult[] = [];
  let choices: Choices | undefined;
  for (let stage = 0; ; stage++) {
    for (const [index, [clip, own]] of clips.entries()) {
      const half = index % 2 === 0 ? "first" : "second";
      const strata = { [HALF]: half };
      for (const condition of asksOf(stage, { clip, half }, SETTINGS, choices).flatMap(conditionsOf)) {
        for (const { item, task, scores } of own) {
          const outcome = at(scores, COLUMNS.get(condition) as number) ? "correct" : "wrong";
          results.push({ item, clip, task, condition, outcome, strata });
        }
      }
    }
    const provenance = { ...unknownProvenance([]), settings: SETTINGS, choices };
    const input = { kind: "trials", results, provenance, warnings: [] as never[] } as const;
    if (choices && stage === lastStageOf(choices)) return buildReport(input).explain as ExplainReport;
    choices = chooseNextStage(input);
  }
}

/** Whether it names all the planted causes and no other, and whether it names one that is not planted. */
export function judgeCauses({ causes }: ExplainReport, planted: Planted): { right: boolean; wrong: boolean } {
  const named = causes.filter((part) => part.named).map(({ cause }) => cause);
  const wrong = named.some((cause) => planted.loss === 0 || !planted.causes.includes(cause));
  return { right: !wrong && named.length === planted.causes.length, wrong };
}
