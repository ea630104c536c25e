// Video-LevelGauge (arXiv 2508.19650): does it matter where in its context the model is shown the clip?

import type { Obstacle, Report } from "../../../protos/types.ts";
import { clipName } from "../../evaluation/item.ts";
import { LEAST_SCORE } from "../../scoring/open-ended/obstacles.ts";
import { mean } from "../../statistics/summary.ts";
import type { Protocol } from "../common/protocol.ts";
import { analysePosition } from "./analysis.ts";
import { ALONE, BLIND, inOrder, POSITION_CONDITIONS } from "./conditions.ts";
import { dipOfDataset } from "./evidence/planning.ts";
import { failuresInContext } from "./failures.ts";
import { POSITION_GAUGES } from "./gauges.ts";
import { planPosition } from "./plan.ts";
import { normalisePosition, POSITION_DEFAULTS, POSITION_FIELDS, type PositionSettings } from "./settings.ts";

const NO_POSITIONS = { reason: "NO_POSITIONS", message: "No position is compared, and the default gate needs one." };

export const position: Protocol<PositionSettings> = {
  name: "position",
  settings: { fields: POSITION_FIELDS, defaults: POSITION_DEFAULTS, normalise: normalisePosition },
  conditions: POSITION_CONDITIONS,
  plan: (input, settings, items) => planPosition(input.items, settings, items, input),
  estimate({ items }, { blind, metric, atPositions, positions }) {
    if (blind || metric) return {};
    const asked = items.map(({ clip, task }) => ({ clip: clipName(clip), task }));
    return { detectableDip: dipOfDataset(asked, atPositions?.length ?? positions) };
  },
  analyse: analysePosition,
  analyseTotals: analysePosition,
  validity(reportOn, task) {
    const evidence = reportOn().position?.evidence;
    if (!evidence) return blindValidity(reportOn(task));
    const finding = task === undefined ? evidence : evidence.byTask.find((one) => one.task === task);
    return finding?.verdict === "uninformative" ? finding.obstacle : undefined;
  },
  columns(named) {
    const conditions = inOrder(named);
    return { conditions, averaged: conditions.filter((condition) => condition !== ALONE), isPooled: false };
  },
  defaultGate({ conditions, averaged }) {
    const hasAlone = conditions.includes(ALONE);
    const positions = averaged.filter((condition) => condition !== BLIND).map(Number);
    return {
      main: [...(hasAlone ? [{ metric: "sMeta" }] : []), ...(averaged.length > 0 ? [{ metric: "meanAccuracy" }] : [])],
      // With only one position, its check would repeat a main check.
      parts: positions.length > 1 ? positions.map((position) => ({ metric: "accuracy", position })) : [],
      blocker: hasAlone && averaged.length === 0 ? NO_POSITIONS : undefined,
    };
  },
  mainAccuracies: ({ position, blind }) =>
    position ? [mean(position.accuracies), position.sMeta ?? Number.NaN] : [blind?.overall.accuracy ?? Number.NaN],
  leaderboardFacts({ position }) {
    const { verdict, pValue, noiseFloor } = position?.evidence ?? {};
    return { pattern: position?.pattern, verdict, pValue, noiseFloor };
  },
  gauges: POSITION_GAUGES,
  subset: ({ results }) => failuresInContext(results),
};

function blindValidity({ blind }: Report): Obstacle | undefined {
  if (!blind) return undefined;
  const { aboveChance, chanceAccuracy, accuracy } = blind.overall;
  if (aboveChance === false) return "at-chance";
  return chanceAccuracy === undefined && accuracy < 100 * LEAST_SCORE ? "near-zero" : undefined;
}
