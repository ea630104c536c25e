// A checkpoint's figures as one flat map, which the history and webhooks both carry.
import type { Change, Changes, GateVerdict, Interval, Reference, Report } from "../../protos/types.ts";
import { totalOutcomes } from "../evaluation/results.ts";
import { REGRESSION_DROP } from "../protocols/budget/statistics.ts";

/** What is known of one suite entry on one checkpoint. */
export interface EntryFigures {
  entry: string;
  report?: Report;
  result?: GateVerdict;
  changes?: Partial<Record<Reference, Changes>>;
}

type Figure = [name: string, value: number | undefined];

const VERDICT_NUMBERS: Record<GateVerdict, number> = { pass: 1, inconclusive: 0, fail: -1 };

export function isCalibration(entries: EntryFigures[]): boolean {
  return entries.some(({ report }) => report?.provenance.calibration);
}

export function flatMetrics(entries: EntryFigures[], verdict?: GateVerdict): Record<string, number> {
  const figures: Figure[] = [
    ["verdict", verdict && VERDICT_NUMBERS[verdict]],
    // Among the metrics too, since a tracker is given nothing else.
    ["calibration", isCalibration(entries) ? 1 : undefined],
    ...entries.flatMap((one) => ofEntry(one).map(([name, value]): Figure => [`${one.entry}/${name}`, value])),
  ];
  return Object.fromEntries(figures.filter((figure): figure is [string, number] => Number.isFinite(figure[1])));
}

function ofEntry({ report, result, changes }: EntryFigures): Figure[] {
  return [
    ["verdict", result && VERDICT_NUMBERS[result]],
    ...(report ? [...ofCurve(report), ...ofGrid(report), ...ofBlind(report), ...ofOutcomes(report)] : []),
    ...ofChanges("baseline", changes?.baseline),
    ...ofChanges("parent", changes?.parent),
    ...ofChanges("best", changes?.best),
  ];
}

function ofCurve({ position: curve }: Report): Figure[] {
  if (!curve) return [];
  const { evidence } = curve;
  const intervals = new Map(evidence.byPosition.map(({ position, interval }) => [position, interval]));
  return [
    ...bounded("p_mean", curve.pMean, evidence.pMean),
    ...bounded("s_meta", curve.sMeta, evidence.sMeta),
    ["p_ran", curve.pRan],
    ["p_ran_noise", evidence.noiseFloor?.pRan.high],
    ["p_var", curve.pVar],
    ["p_var_noise", evidence.noiseFloor?.pVar.high],
    ["cm", curve.composite],
    ["p_value", evidence.pValue],
    ...curve.positions.flatMap((position, index): Figure[] => [
      ...bounded(`rs_${position}`, curve.relativeScores[index], intervals.get(position)),
      [`accuracy_${position}`, curve.accuracies[index]],
    ]),
  ];
}

function ofGrid({ budget }: Report): Figure[] {
  if (!budget) return [];
  const { intervals, repeatControl } = budget;
  return [
    ...bounded("best_fixed", budget.bestFixed, intervals.bestFixed),
    ...bounded("oracle", budget.oracle, intervals.oracle),
    ...bounded("headroom", budget.headroom, intervals.headroom),
    ["headroom_noise", (repeatControl?.withText ?? repeatControl?.withoutText)?.noise],
    ...bounded("confusion", budget.confusion, intervals.confusion),
    ...bounded("text_overwrite", budget.textOverwrite, intervals.textOverwrite),
    ...bounded("terminal_regression", budget.terminalRegression, intervals.terminalRegression),
    ...budget.regressions.flatMap(({ drop, rate, interval }) => bounded(`regression_rate_${drop}`, rate, interval)),
    ...budget.conditions.flatMap(({ condition, accuracy, interval }) =>
      bounded(accuracyName(condition), accuracy, interval),
    ),
  ];
}

function ofBlind({ blind }: Report): Figure[] {
  return bounded("accuracy_blind", blind?.overall.accuracy, blind?.overall.interval);
}

/** MLflow refuses `@` in a name, and trackers take `/` for a folder. */
function accuracyName(condition: string): string {
  return `accuracy_${condition.replace(/[@/]/g, "_")}`;
}

function ofOutcomes({ items, outcomes }: Report): Figure[] {
  const trials = totalOutcomes(outcomes);
  return [
    ["items", items],
    ["unparsed_percent", (100 * outcomes.unparsed) / trials],
    ["truncated_percent", (100 * outcomes.truncated) / trials],
    ["refused_percent", (100 * outcomes.refused) / trials],
    ["failed_percent", (100 * outcomes.failed) / trials],
  ];
}

function ofChanges(reference: Reference, changes: Changes | undefined): Figure[] {
  if (!changes) return [];
  const { budget } = changes;
  const named: [string, Change | undefined][] = [
    ["p_mean", changes.pMean],
    ["s_meta", changes.sMeta],
    ["middle_dip", changes.middleDip],
    ["tilt", changes.tilt],
    ["corrected_p_var", changes.correctedPVar],
    ["mean_accuracy", changes.meanAccuracy],
    ["unparsed_percent", changes.unparsed],
    ["truncated_percent", changes.truncated],
    ["refused_percent", changes.refused],
    ["best_fixed", budget?.bestFixed],
    ["oracle", budget?.oracle],
    ["headroom", budget?.headroom],
    ["confusion", budget?.confusion],
    ["text_overwrite", budget?.textOverwrite],
    [`regression_rate_${REGRESSION_DROP}`, budget?.regressionRate],
    ...(budget?.byCondition ?? []).map(({ condition, accuracy }): [string, Change] => [
      accuracyName(condition),
      accuracy,
    ]),
  ];
  return named.flatMap(([name, change]) => bounded(`${name}_vs_${reference}`, change?.difference, change?.interval));
}

function bounded(name: string, value: number | undefined, interval: Interval | undefined): Figure[] {
  return [
    [name, value],
    [`${name}_low`, interval?.low],
    [`${name}_high`, interval?.high],
  ];
}
