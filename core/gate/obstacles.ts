import type { GateRule, Obstacle, Warning } from "../../protos/types.ts";
import type { Side } from "../comparison/compare.ts";
import { outlineOf } from "../comparison/outline.ts";
import { quote } from "../formats/source.ts";
import { buildReport } from "../report.ts";
import { counted } from "../wording.ts";
import { otherObstacle, positionObstacle } from "./standing.ts";

const WHY: Partial<Record<Obstacle, string>> = {
  unanswered: "over a fifth of its replies hold no answer",
  "near-zero": "its scores are next to nothing",
  unchanging: "no score depends on what it is shown",
};

/** Why one side keeps a gate from passing. `items` are those that it should have, where that is known. */
export function obstaclesOf(name: string, side: Side, rules: GateRule[], items?: string[]): Warning[] {
  const { provenance, conditions } = outlineOf(side);
  const results = side.results.filter(({ condition }) => conditions.includes(condition));
  const report = buildReport({ kind: "trials", results, provenance, warnings: [], conditions, items });
  const obstacles: Warning[] = [];
  if (report.stoppedEarly) {
    obstacles.push({ reason: "STOPPED", message: `The ${name} was stopped before its end.` });
  } else if (!report.complete) {
    const gap = counted(report.itemsLeftOut, "item has", "items have");
    obstacles.push({ reason: "INCOMPLETE", message: `The ${name} is incomplete: ${gap} a failed or missing trial.` });
  }
  if (side.duplicates?.length) {
    const repeats = counted(side.duplicates.length, "row repeats", "rows repeat");
    obstacles.push({ reason: "DUPLICATES", message: `In the ${name}, ${repeats} a trial.` });
  }
  const uninformative = (where: string, obstacle: Obstacle | undefined): Warning[] => {
    if (!obstacle) return [];
    const why = WHY[obstacle] ?? "it cannot be told from chance";
    return [{ reason: "UNINFORMATIVE", message: `The ${name} is uninformative${where}: ${why}.` }];
  };
  const overall = report.position ? positionObstacle(report) : otherObstacle(report);
  if (overall) return [...obstacles, ...uninformative("", overall)];
  const inTask = (task: string): Obstacle | undefined => {
    if (report.position) return positionObstacle(report, task);
    const own = results.filter((trial) => trial.task === task);
    return otherObstacle(buildReport({ kind: "trials", results: own, provenance, warnings: [], conditions }));
  };
  const gated = [...new Set(rules.flatMap(({ task }) => task ?? []))].sort();
  return [...obstacles, ...gated.flatMap((task) => uninformative(` in the task ${quote(task)}`, inTask(task)))];
}
