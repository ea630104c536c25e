import type { Choices, Report } from "../../protos/types.ts";
import { FramegaugeError } from "../base/errors.ts";
import { sum } from "../statistics/summary.ts";
import { benchmarkOf } from "./common/benchmark.ts";
import type { Analysis, ReportInput, TrialsInput } from "./common/protocol.ts";
import { type AnyProtocol, protocolOf } from "./index.ts";
import { answerWarnings, clipWarnings, gapWarnings } from "./report-warnings.ts";

/** The same rows give the same report to the last bit, in whatever order they come. */
export function buildReport(input: ReportInput): Report {
  const protocol = protocolOfInput(input);
  const { sections, tally, finding, warnings, usesClips } = analyse(protocol, input);
  const { provenance } = input;
  const gaps = tally.itemsLeftOut + tally.missingTrials + tally.failures.length;
  // The export of a stopped evaluation holds no trace of the items that were never asked.
  const stoppedEarly = input.stoppedEarly ?? provenance.stopped ?? false;
  const recipe = (input.kind === "trials" && input.recipe) || provenance.settings?.recipe;
  // A plan in stages asks only some of the items.
  const { warnings: ofRecipe = [], ...published } = recipe && !protocol.choose ? benchmarkOf(recipe, tally) : {};
  const report = {
    schemaVersion: 1,
    protocol: protocol.name,
    complete: gaps === 0 && tally.tasks.length > 0 && !stoppedEarly,
    stoppedEarly,
    outcomes: tally.outcomes,
    items: sum(tally.tasks.map(({ items }) => items)),
    itemsLeftOut: tally.itemsLeftOut,
    warnings: [
      ...input.warnings,
      ...gapWarnings(tally),
      ...answerWarnings(tally.outcomes),
      ...warnings,
      ...ofRecipe,
      ...(usesClips ? clipWarnings(tally) : []),
    ],
    provenance,
    ...sections,
    ...published,
  };
  return { ...report, summary: summarise(report, finding) };
}

/** What the next stage of a plan in stages asks. */
export function chooseNextStage(input: TrialsInput): Choices {
  const { name, choose } = protocolOfInput(input);
  if (!choose) throw new RangeError(`The ${name} protocol has no stages`);
  return choose(input);
}

export function protocolOfInput(input: ReportInput): AnyProtocol {
  const rows = input.kind === "trials" ? input.results : input.totals;
  return protocolOf(input.conditions ?? rows.map(({ condition }) => condition), input.provenance);
}

function analyse(protocol: AnyProtocol, input: ReportInput): Analysis {
  const analysis = input.kind === "trials" ? protocol.analyse(input) : protocol.analyseTotals?.(input);
  if (analysis) return analysis;
  const message = `The ${protocol.name} protocol needs the result of each item, and these are totals.`;
  throw new FramegaugeError("invalid", "RESULTS_INVALID", message);
}

/** One sentence: what was found, and what to do about it. */
function summarise({ provenance, complete, items }: Omit<Report, "summary">, finding: string): string {
  const caveats = [
    ...(provenance.calibration ? ["in this calibration, which is not a real model"] : []),
    ...(complete || items === 0 ? [] : ["on incomplete results"]),
  ];
  const sentence = [...caveats, finding].join(", ");
  return `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`;
}
