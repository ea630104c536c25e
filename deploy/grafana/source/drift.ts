import type { Dashboard } from "@grafana/grafana-foundation-sdk/dashboard";
import { bars, board, labelVariable, names, type Panel, shaded, steps } from "./panels.ts";

const PERCENT = "percentunit";

/** A recorded gauge of the chosen suite entry. */
function score(name: string, ...matchers: string[]): string {
  const chosen = ['team="$team"', 'model="$model"', 'suite_entry="$suite_entry"'];
  return `entry:framegauge_${name}:max{${[...chosen, ...matchers].join(", ")}}`;
}

/** P_var is in squared points, as a report gives it. The other figures are ratios. */
function scaleOf(name: string): { unit: string; factor: string } {
  return name.includes("variance") ? { unit: "none", factor: " * 10000" } : { unit: PERCENT, factor: "" };
}

function withInterval(title: string, name: string): Panel {
  const { unit, factor } = scaleOf(name);
  const panel = steps(title, unit, {
    estimate: score(`${name}_ratio`) + factor,
    "95% lower": score(`${name}_bound_ratio`, 'bound="lower"') + factor,
    "95% upper": score(`${name}_bound_ratio`, 'bound="upper"') + factor,
  });
  return shaded(panel, "95% lower", "95% upper");
}

function againstNoise(figure: string, name: string): Panel {
  const { unit, factor } = scaleOf(name);
  const panel = steps(`${figure} against the noise floor`, unit, {
    [figure]: score(`${name}_ratio`) + factor,
    "noise, median": score(`${name}_noise_ratio`, 'level="median"') + factor,
    "noise, p95": score(`${name}_noise_ratio`, 'level="p95"') + factor,
  }).description("A model that ignores position stays below the top of the band 19 times in 20.");
  return shaded(panel, "noise, median", "noise, p95");
}

export function driftDashboard(): Dashboard {
  const byPosition = (name: string) => ({ "{{position}}": score(name) });
  const byTask = (name: string) => ({ "{{task}}": score(`task_${name}_ratio`) });
  const calibration = score("checkpoint_info", 'calibration="true"');
  const marked = `label_replace(${calibration}, "mark", "(calibration model)", "", "")`;
  return board("framegauge-drift", "framegauge: bias drift", "7d", {
    Now: [
      names("Latest scores", { "{{checkpoint}} {{mark}}": `${marked} or ignoring (mark) ${score("checkpoint_info")}` }),
      names("Latest verdict", { "{{checkpoint}} (baseline {{baseline}}, parent {{parent}})": score("verdict_info") }),
      names("Gate", { "{{reference}}: {{result}}": `${score("gate_result")} == 1` }),
      names("Bias", { "{{verdict}}": score("bias_verdict_info"), "{{pattern}}": score("pattern_info") }),
    ],
    "Change from the baseline": [
      steps("Gate failed", "bool_yes_no", { "{{reference}}": score("gate_result", 'result="fail"') })
        .min(0)
        .max(1),
      withInterval("P_mean (lower is worse)", "position_mean_change"),
      withInterval("S_meta (lower is worse)", "alone_accuracy_change"),
      withInterval("Middle dip (higher is worse)", "middle_dip_change"),
      withInterval("Tilt to the start", "tilt_change"),
      withInterval("Corrected P_var (higher is worse)", "corrected_variance_change"),
    ],
    Bias: [
      againstNoise("P_ran", "position_range"),
      againstNoise("P_var", "position_variance"),
      steps("p-value that position matters", "none", { p: score("bias_p_value") }).description(
        "One unbiased checkpoint in 20 falls below 0.05, so no alert rests on this.",
      ),
      withInterval("P_mean", "position_mean"),
      withInterval("S_meta", "alone_accuracy"),
      steps("CM", "none", { CM: `${score("composite_ratio")} * 100` }),
    ],
    "By position": [
      bars("RS now", PERCENT, byPosition("relative_score_ratio")).min(0),
      steps("RS", PERCENT, byPosition("relative_score_ratio")),
      steps("RS minus the baseline's", PERCENT, byPosition("relative_score_change_ratio")),
    ],
    "By task": [
      steps("P_mean", PERCENT, byTask("position_mean")),
      steps("P_ran", PERCENT, byTask("position_range")),
      steps("S_meta", PERCENT, byTask("alone_accuracy")),
    ],
    Trials: [
      steps("Trials without an answer", PERCENT, { "{{outcome}}": score("outcome_ratio", 'outcome!~"correct|wrong"') }),
      steps("Training step", "none", { scored: score("checkpoint_step"), judged: score("verdict_step") }),
    ],
  })
    .withVariable(labelVariable("team", "entry:framegauge_checkpoint_info:max"))
    .withVariable(labelVariable("model", 'entry:framegauge_checkpoint_info:max{team="$team"}'))
    .withVariable(labelVariable("suite_entry", 'entry:framegauge_checkpoint_info:max{team="$team", model="$model"}'))
    .build();
}
