import type { GateRule, Obstacle, Warning } from "../../protos/types.ts";
import { outlineOf } from "../comparison/common-part.ts";
import type { Side } from "../comparison/compare.ts";
import { quote } from "../formats/source.ts";
import { buildReport } from "../report.ts";
import { counted } from "../wording.ts";

/** Why one side keeps a gate from passing. `items` are those that it should have, where that is known. */
export function obstaclesOf(
  name: string,
  { provenance, results }: Side,
  rules: GateRule[],
  items?: string[],
): Warning[] {
  const { conditions } = outlineOf(provenance, results);
  const report = buildReport({ kind: "trials", results, provenance, warnings: [], conditions, items });
  const obstacles: Warning[] = [];
  if (report.stoppedEarly) {
    obstacles.push({ reason: "STOPPED", message: `The ${name} was stopped before its end.` });
  } else if (!report.complete) {
    const gap = counted(report.itemsLeftOut, "item has", "items have");
    obstacles.push({ reason: "INCOMPLETE", message: `The ${name} is incomplete: ${gap} a failed or missing trial.` });
  }
  const uninformative = (where: string, obstacle: Obstacle | undefined): Warning => {
    const why =
      obstacle === "unanswered" ? "over a fifth of its replies hold no answer" : "it cannot be told from chance";
    return { reason: "UNINFORMATIVE", message: `The ${name} is uninformative${where}: ${why}.` };
  };
  const evidence = report.position?.evidence;
  if (evidence?.verdict === "uninformative") return [...obstacles, uninformative("", evidence.obstacle)];
  const gated = (evidence?.byTask ?? []).filter(
    ({ task, verdict }) => verdict === "uninformative" && rules.some((rule) => rule.task === task),
  );
  return [...obstacles, ...gated.map(({ task, obstacle }) => uninformative(` in the task ${quote(task)}`, obstacle))];
}
