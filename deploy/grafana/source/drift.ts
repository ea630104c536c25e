import type { Dashboard } from "@grafana/grafana-foundation-sdk/dashboard";
import { entryBoard, latest, PERCENT, scaleOf, score, trials, verdicts, withInterval } from "./entry.ts";
import { bars, names, type Panel, shaded, steps } from "./panels.ts";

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
  return entryBoard("framegauge-drift", "framegauge: bias drift", "bias_verdict_info", {
    Now: [
      ...latest(),
      names("Bias", { "{{verdict}}": score("bias_verdict_info"), "{{pattern}}": score("pattern_info") }),
    ],
    "Change from the baseline": [
      ...verdicts(),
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
    Trials: trials(),
  });
}
