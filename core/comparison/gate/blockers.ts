// What keeps a gate from passing, whatever its checks say.
import type { Obstacle, Warning } from "../../../protos/types.ts";
import { counted, quote } from "../../base/wording.ts";
import { buildReport } from "../../protocols/report.ts";
import type { Side } from "../compare.ts";
import { protocolIn, resultShapeOf } from "../result-shape.ts";
import { metricOf } from "./rule-metrics.ts";
import { needsBaseline, type Rule } from "./rules.ts";

const WHY: Partial<Record<Obstacle, string>> = {
  unanswered: "over a fifth of its replies hold no answer",
  "near-zero": "its scores are next to nothing",
  unchanging: "no score depends on what it is shown",
};

export function candidateBlockers(candidate: Side, rules: Rule[]): Warning[] {
  const { stopped, passedEarly } = candidate.provenance;
  const why = uninformativeIn(candidate);
  // Skips the default gate's per-task checks, since the model need not be good at every task.
  const tasks = rules.flatMap(({ task, role }) => (role ? [] : (task ?? [])));
  return [
    ...(stopped && !passedEarly ? [{ reason: "STOPPED", message: "The candidate was stopped before its end." }] : []),
    ...duplicatesIn("candidate", candidate),
    ...uninformative("candidate", why, [undefined, ...tasks]),
  ];
}

export interface BaselineValidity {
  obstacles: Warning[];
  /** False if the baseline only guesses and the rule's metric would make guessing look good. */
  canDecide(rule: Rule): boolean;
}

export function baselineValidity(baseline: Side, rules: Rule[]): BaselineValidity {
  const why = uninformativeIn(baseline);
  const isRelative = (rule: Rule): boolean => needsBaseline(rule) && metricOf(rule).gate.kind !== undefined;
  const message = "The baseline was stopped before its end. `framegauge retry` completes it.";
  const obstacles = [
    ...(baseline.provenance.stopped ? [{ reason: "STOPPED", message }] : []),
    ...duplicatesIn("baseline", baseline),
    ...uninformative(
      "baseline",
      why,
      rules.filter(isRelative).map(({ task }) => task),
      " Only accuracies and fixed bounds decide against it.",
    ),
  ];
  return {
    obstacles: rules.some(needsBaseline) ? obstacles : [],
    canDecide: (rule) => !isRelative(rule) || !(why() ?? why(rule.task)),
  };
}

type Why = (task?: string) => Obstacle | undefined;

/** Why a side, or one of its tasks, says nothing about its model. The reports are built when they are first needed. */
function uninformativeIn(side: Side): Why {
  const shape = resultShapeOf(side);
  const { provenance, conditions } = shape;
  const reports = new Map<string | undefined, ReturnType<typeof buildReport>>();
  function reportOn(task?: string): ReturnType<typeof buildReport> {
    const results = (): Side["results"] =>
      side.results.filter((trial) => conditions.includes(trial.condition) && trial.task === (task ?? trial.task));
    const report =
      reports.get(task) ?? buildReport({ kind: "trials", results: results(), provenance, warnings: [], conditions });
    reports.set(task, report);
    return report;
  }
  return (task) => protocolIn(shape).validity(reportOn, task);
}

/** A side that is uninformative as a whole is not also named for each task. */
function uninformative(name: string, why: Why, tasks: (string | undefined)[], consequence = ""): Warning[] {
  const places = tasks.length > 0 && why() ? [undefined] : [...new Set(tasks)].sort();
  return places.flatMap((task) => {
    const obstacle = why(task);
    if (!obstacle) return [];
    const where = task === undefined ? "" : ` in the task ${quote(task)}`;
    const message = `The ${name} is uninformative${where}: ${WHY[obstacle] ?? "it cannot be told from chance"}.${consequence}`;
    return [{ reason: "UNINFORMATIVE", message }];
  });
}

function duplicatesIn(name: string, { duplicates = [] }: Side): Warning[] {
  const message = `In the ${name}, ${counted(duplicates.length, "row repeats", "rows repeat")} a trial.`;
  return duplicates.length > 0 ? [{ reason: "DUPLICATES", message }] : [];
}
