import { FramegaugeError } from "../../core/base/errors.ts";
import { counted, formatScore } from "../../core/base/wording.ts";
import { scoresOf, tallyTrials } from "../../core/evaluation/tally.ts";
import { readResults } from "../../core/formats/results.ts";
import { ALONE } from "../../core/protocols/position/conditions.ts";
import {
  type Assumptions,
  assumptionsOf,
  itemsNeeded,
  MOST_ITEMS,
  mostDisagreement,
  simulatedPower,
  USUAL,
} from "../../core/protocols/position/evidence/planning.ts";
import { buildReport } from "../../core/protocols/report.ts";
import { readResultSources } from "../files/result-files.ts";
import { printJson, printWarnings } from "../terminal/messages.ts";

export type PlanOptions = Partial<Omit<Assumptions, "taskSizes">> & {
  dip: number;
  shape?: "middle" | "one-position";
  json?: boolean;
};

/** The check simulates about this many scores, which takes a few seconds. */
const SIMULATED_SCORES = 4_000_000;
const RUNS = { least: 20, most: 300 };

export async function plan(targets: string[], { dip, shape: named, json, ...given }: PlanOptions): Promise<void> {
  const assumptions = { ...(targets.length > 0 ? await earlierAssumptions(targets) : USUAL), ...given };
  const { positions, accuracy, disagreement, questionsPerClip, taskSizes } = assumptions;
  const shape = named ?? (positions > 2 ? "middle" : "one-position");
  if (shape === "middle" && positions < 3) throw unusable("Two positions have no middle. Use --shape one-position.");
  if (disagreement > mostDisagreement(accuracy)) {
    throw unusable(
      `At ${formatScore(accuracy, 1)}% accuracy, two positions cannot disagree on more than ` +
        `${formatScore(mostDisagreement(accuracy), 1)}% of the items. Give a lower --disagreement.`,
    );
  }
  const key = shape === "middle" ? "middle" : "onePosition";
  const items = itemsNeeded(dip, key, assumptions);
  if (items === undefined)
    throw unusable(`That dip needs more than ${counted(MOST_ITEMS, "item")}. Give a deeper --dip.`);

  const clips = Math.ceil(items / questionsPerClip);
  const requests = items * (positions + 1);
  const runs = Math.max(RUNS.least, Math.min(RUNS.most, Math.round(SIMULATED_SCORES / requests)));
  const found = simulatedPower(dip, key, assumptions, items, runs);
  if (json) return printJson({ dip, shape, items, clips, requests, assumptions, simulation: { runs, found } });
  const lines = [
    `To find a dip of ${counted(dip, "point")} of RS ${shape === "middle" ? "in the middle" : "at one position"} 4 times in 5, ` +
      `use about ${counted(items, "item")} on ${counted(clips, "clip")}: ${counted(requests, "request")}.`,
    `In ${runs} simulated runs of that size, it was found ${formatScore(found, 0)}% of the time.`,
    `Assumed: ${positions} positions, ${formatScore(accuracy, 1)}% accuracy alone, ${formatScore(disagreement, 1)}% disagreement, ` +
      `${formatScore(questionsPerClip, 1)} questions a clip, ` +
      (taskSizes.length > 1 ? `${taskSizes.length} tasks in the earlier proportions.` : "tasks of one size."),
  ];
  process.stdout.write(`${lines.join("\n")}\n`);
}

async function earlierAssumptions(targets: string[]): Promise<Assumptions> {
  const [set, ...others] = await readResults(await readResultSources(targets), {});
  if (!set || others.length > 0) throw unusable("Give the results of exactly one evaluation.");
  const { position, summary, warnings } = buildReport(set);
  if (set.kind === "totals" || !position?.evidence.noiseFloor) {
    const cause = position?.evidence.obstacle ? summary : `They have no "${ALONE}" condition.`;
    throw unusable(`These results cannot be used for a plan. ${cause}`);
  }
  printWarnings(warnings);
  const { positions } = position;
  return assumptionsOf(scoresOf(tallyTrials(set.results, [ALONE, ...positions.map(String)])), positions);
}

function unusable(message: string): FramegaugeError {
  return new FramegaugeError("invalid", "PLAN_IMPOSSIBLE", message);
}
