// Why does a model lose accuracy in context, what helps, and how much context can it use? The method is our own.
import { mean } from "../../statistics/summary.ts";
import type { Protocol } from "../common/protocol.ts";
import { ALONE, inOrder, POSITION_CONDITIONS } from "../position/conditions.ts";
import { failuresInContext } from "../position/failures.ts";
import { POSITION_DEFAULTS } from "../position/settings.ts";
import { analyseExplanation } from "./analysis.ts";
import { chooseNext } from "./choices.ts";
import { EXPLAIN_CONDITIONS, lengthOf } from "./conditions.ts";
import { planExplanation } from "./plan.ts";
import { evidenceOf } from "./rows.ts";
import { EXPLAIN_FIELDS, type ExplainSettings, normaliseExplain } from "./settings.ts";
import { explanationFinding } from "./summary.ts";

export const explain: Protocol<ExplainSettings> = {
  name: "explain",
  settings: { fields: EXPLAIN_FIELDS, defaults: POSITION_DEFAULTS, normalise: normaliseExplain },
  conditions: EXPLAIN_CONDITIONS,
  plan: planExplanation,
  choose: chooseNext,
  analyse(input) {
    const evidence = evidenceOf(input);
    // As a stored copy would be: without undefined fields.
    const explain = JSON.parse(JSON.stringify(analyseExplanation(input, evidence)));
    const finding = explanationFinding(explain, evidence.settings.positions);
    return { sections: { explain }, tally: evidence.tally, finding, warnings: [], usesClips: true };
  },
  validity(reportOn, task) {
    const obstacle = reportOn(task).explain?.obstacle;
    return obstacle === "too-few-clips" ? undefined : obstacle;
  },
  columns(named) {
    const plain = inOrder(named.filter(POSITION_CONDITIONS.spell));
    const averaged = plain.filter((condition) => condition !== ALONE);
    return { conditions: [...plain, ...named.filter(lengthOf)], averaged, isPooled: false };
  },
  defaultGate: () => ({ main: [{ metric: "accuracy", condition: ALONE }, { metric: "meanAccuracy" }] }),
  mainAccuracies({ explain }) {
    const [alone = Number.NaN, ...placed] = explain?.curve.map(({ accuracy }) => accuracy) ?? [];
    return [mean(placed), alone];
  },
  subset: ({ results }) => failuresInContext(results.filter(({ condition }) => POSITION_CONDITIONS.spell(condition))),
};
