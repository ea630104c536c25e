// After TVBench and TOMATO: does a model, or a dataset, use the video, several frames, their order, their direction?
import { FramegaugeError } from "../../base/errors.ts";
import { isContinuous } from "../../evaluation/results.ts";
import { type Tally, tallyTrials } from "../../evaluation/tally.ts";
import { BUDGET_DEFAULTS } from "../budget/settings.ts";
import type { Protocol, TrialsInput } from "../common/protocol.ts";
import { analyseAblation } from "./analysis.ts";
import { CONDITIONS, conditionsAmong, FULL } from "./conditions.ts";
import { planAblation } from "./plan.ts";
import { ABLATION_FIELDS, type AblationSettings } from "./settings.ts";
import { subsetOf } from "./subset.ts";
import { ablationFinding } from "./summary.ts";

export const ablation: Protocol<AblationSettings> = {
  name: "ablation",
  settings: { fields: ABLATION_FIELDS, defaults: BUDGET_DEFAULTS },
  conditions: {
    plural: "ablations",
    examples: `one of ${CONDITIONS.join(", ")}`,
    spell: (text) => conditionsAmong([text.trim().toLowerCase()])[0],
    planned: () => [...CONDITIONS],
  },
  plan: planAblation,
  analyse(input) {
    const { tally, conditions } = tallyOf(input);
    const ablation = analyseAblation(tally, conditions, isContinuous(input));
    const usesClips = ablation.conditions.some(({ interval }) => interval);
    return { sections: { ablation }, tally, finding: ablationFinding(ablation), warnings: [], usesClips };
  },
  validity(reportOn, task) {
    const obstacle = reportOn(task).ablation?.obstacle;
    return obstacle === "too-few-clips" ? undefined : obstacle;
  },
  columns: (named) => ({
    conditions: conditionsAmong(named),
    averaged: named.includes(FULL) ? [FULL] : [],
    isPooled: true,
  }),
  // A model that does worse on shuffled frames, or without any, is no worse at seeing.
  defaultGate: () => ({ main: [{ metric: "accuracy", condition: FULL }] }),
  mainAccuracies: ({ ablation }) => [ablation?.conditions[0]?.accuracy ?? Number.NaN],
  subset(input) {
    const { tally, conditions } = tallyOf(input);
    const subset = subsetOf(tally.items, conditions);
    if (subset) return subset;
    const message =
      "The conditions single and shuffled are needed to tell which items need several frames and their order.";
    throw new FramegaugeError("precondition", "NO_SUBSET", message);
  },
};

function tallyOf({ results, items, ...input }: TrialsInput): { tally: Tally; conditions: string[] } {
  // An evaluation that is stopped early may have no result under some condition, or none at all.
  const named = input.provenance.settings ? [...CONDITIONS] : results.map(({ condition }) => condition);
  const conditions: string[] = conditionsAmong(input.conditions ?? named);
  if (conditions[0] !== FULL) {
    const message = `An ablation compares each condition with "${FULL}", and the results have none of that name.`;
    throw new FramegaugeError("invalid", "RESULTS_INVALID", message);
  }
  return { tally: tallyTrials(results, conditions, items), conditions };
}
