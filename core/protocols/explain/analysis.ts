import type { Choices, ExplainReport, MoreItems, Obstacle } from "../../../protos/types.ts";
import { at, range } from "../../base/collections.ts";
import { scoresOf, tallyTrials } from "../../evaluation/tally.ts";
import { validityOf } from "../../scoring/validity.ts";
import { intervalAround } from "../../statistics/interval.ts";
import { jackknife } from "../../statistics/jackknife.ts";
import { SIGNED } from "../../statistics/pooled.ts";
import { curveOf } from "../../statistics/scores.ts";
import { mean } from "../../statistics/summary.ts";
import type { TrialsInput } from "../common/protocol.ts";
import { POSITION_CONDITIONS } from "../position/conditions.ts";
import { flipTest, SIGNIFICANCE } from "../position/evidence/flip-test.ts";
import { estimateLoss, findCauses } from "./causes.ts";
import { askedPositions } from "./conditions.ts";
import { effectiveContextOf } from "./effective-context.ts";
import { measureRemedy } from "./remedy.ts";
import type { Evidence } from "./rows.ts";
import { asksOf } from "./stages.ts";

/** More items are offered in steps of this many. */
const ITEM_STEP = 50;

export function analyseExplanation(input: TrialsInput, evidence: Evidence): ExplainReport {
  const { rows, settings, choices, tally } = evidence;
  const obstacle = obstacleOf(input, evidence);
  const common = { obstacle, clips: new Set(rows.map(({ clip }) => clip)).size, curve: curveIn(evidence), causes: [] };
  if (obstacle && obstacle !== "too-few-clips") return { ...common, verdict: "uninformative" };
  const found = choices && estimateLoss(rows, choices);
  if (!choices || !found) return { ...common, verdict: "insufficient-data" };

  const loss = {
    points: found.value,
    interval: intervalAround(found, SIGNED),
    weakPositions: [...new Set([...choices.firstHalf, ...choices.secondHalf])].sort((a, b) => a - b),
    positional: flipTest(scoresOf(tally), askedPositions(settings)).pValue <= SIGNIFICANCE,
  };
  const measured = { ...common, loss, effectiveContext: effectiveContextOf(evidence) };
  if (!choices.hasLoss) return { ...measured, verdict: "no-loss" };
  const { causes, growth } = findCauses(evidence, choices);
  const explained = { ...measured, causes, remedy: measureRemedy(evidence, choices) };
  if (causes.some(({ named }) => named)) return { ...explained, verdict: "explained" };
  return { ...explained, verdict: "undecided", more: moreItems(evidence, choices, growth) };
}

/** By the position run's conditions alone, since a comparison keeps no others. */
function obstacleOf({ results }: TrialsInput, { settings, isBinary }: Evidence): Obstacle | undefined {
  const plain = POSITION_CONDITIONS.planned(settings);
  const own = results.filter(({ condition }) => plain.includes(condition));
  const tally = tallyTrials(own, plain);
  const rows = scoresOf(tally).map((scores, index) => ({ ...scores, trials: at(tally.items, index) }));
  return validityOf(rows, [0], !isBinary).obstacle;
}

function curveIn({ tally, settings }: Evidence): ExplainReport["curve"] {
  const items = scoresOf(tally);
  if (items.length === 0) return [];
  const [accuracies, estimate] = [curveOf(items), jackknife(items)];
  return POSITION_CONDITIONS.planned(settings).map((condition, column) => {
    const found = estimate((means) => at(means, column));
    return { condition, accuracy: at(accuracies, column), interval: found && intervalAround(found) };
  });
}

function moreItems({ rows, settings }: Evidence, choices: Choices, growth: number): MoreItems | undefined {
  if (!Number.isFinite(growth)) return undefined;
  const items = ITEM_STEP * Math.ceil((rows.length * Math.max(growth, 1) + 1) / ITEM_STEP);
  const callsPerItem = mean(
    rows.map((row) => {
      const asks = range(choices.stage).flatMap((before) => asksOf(before + 1, row, settings, choices));
      // The run's own length is among its stored replies.
      return asks.filter(({ length }) => length !== settings.positions).flatMap(({ positions }) => positions).length;
    }),
  );
  return { items, requests: Math.round((items - rows.length) * callsPerItem) };
}
