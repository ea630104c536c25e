// What the dashboards of one suite entry share, whatever its protocol.
import type { Dashboard } from "@grafana/grafana-foundation-sdk/dashboard";
import { board, labelVariable, names, type Panel, shaded, steps } from "./panels.ts";

export const PERCENT = "percentunit";

/** A recorded gauge of the chosen suite entry. */
export function score(name: string, ...matchers: string[]): string {
  const chosen = ['team="$team"', 'model="$model"', 'suite_entry="$suite_entry"'];
  return `entry:framegauge_${name}:max{${[...chosen, ...matchers].join(", ")}}`;
}

/** P_var is in squared points, as a report gives it. The other figures are ratios. */
export function scaleOf(name: string): { unit: string; factor: string } {
  return name.includes("variance") ? { unit: "none", factor: " * 10000" } : { unit: PERCENT, factor: "" };
}

export function withInterval(title: string, name: string): Panel {
  const { unit, factor } = scaleOf(name);
  const panel = steps(title, unit, {
    estimate: score(`${name}_ratio`) + factor,
    "95% lower": score(`${name}_bound_ratio`, 'bound="lower"') + factor,
    "95% upper": score(`${name}_bound_ratio`, 'bound="upper"') + factor,
  });
  return shaded(panel, "95% lower", "95% upper");
}

export function latest(): Panel[] {
  const calibration = score("checkpoint_info", 'calibration="true"');
  const marked = `label_replace(${calibration}, "mark", "(calibration model)", "", "")`;
  return [
    names("Latest scores", {
      "{{checkpoint}} {{mark}}": `${marked} or ignoring (mark) ${score("checkpoint_info")}`,
      "by {{scoring}}": score("scoring_info"),
    }),
    names("Latest verdict", { "{{checkpoint}} (baseline {{baseline}}, parent {{parent}})": score("verdict_info") }),
    names("Gate", { "{{reference}}: {{result}}": `${score("gate_result")} == 1` }),
  ];
}

export function verdicts(): Panel[] {
  return [
    steps("Gate failed", "bool_yes_no", { "{{reference}}": score("gate_result", 'result="fail"') }),
    steps("Bias grew", "bool_yes_no", { "{{reference}}": score("bias_grew") }),
  ].map((panel) => panel.min(0).max(1));
}

export function trials(): Panel[] {
  const unanswered = score("outcome_ratio", 'outcome!~"correct|wrong|scored"');
  return [
    steps("Trials without an answer", PERCENT, { "{{outcome}}": unanswered }),
    steps("Training step", "none", { scored: score("checkpoint_step"), judged: score("verdict_step") }),
    steps("Scored by", "none", { "{{scoring}}": score("scoring_info") }).description(
      "Scores before and after a change here are not comparable.",
    ),
  ];
}

/** Offers the entries that have the gauge `marker`. */
export function entryBoard(uid: string, title: string, marker: string, rows: Record<string, Panel[]>): Dashboard {
  const series = `entry:framegauge_${marker}:max`;
  return board(uid, title, "7d", rows)
    .withVariable(labelVariable("team", series))
    .withVariable(labelVariable("model", `${series}{team="$team"}`))
    .withVariable(labelVariable("suite_entry", `${series}{team="$team", model="$model"}`))
    .build();
}
