import type { Dashboard } from "@grafana/grafana-foundation-sdk/dashboard";
import { entryBoard, latest, PERCENT, score, trials, verdicts, withInterval } from "./entry.ts";
import { bars, names, steps } from "./panels.ts";

export function budgetDashboard(): Dashboard {
  const byCondition = (name: string) => ({ "{{condition}}": score(name) });
  const byTask = (name: string) => ({ "{{task}}": score(`task_${name}_ratio`) });
  const named = (name: string, figure: string, ...matchers: string[]): string =>
    `label_replace(${score(name, ...matchers)}, "figure", "${figure}", "", "")`;
  // Multiple choice has the first, and open-ended items the second.
  const losses = (suffix: string, ...matchers: string[]): string =>
    `${named(`confusion${suffix}`, "confusion")} or ${named(`regression_rate${suffix}`, "regression rate", ...matchers)}`;
  return entryBoard("framegauge-budget", "framegauge: frame budgets", "budget_info", {
    Now: [
      ...latest(),
      names("Best fixed budget", {
        "{{best_fixed}}, from {{source}}; uninformative: {{uninformative}}": score("budget_info"),
      }),
    ],
    "Change from the baseline": [
      ...verdicts(),
      withInterval("Mean accuracy (lower is worse)", "mean_accuracy_change"),
      steps("Accuracy by budget (lower is worse)", PERCENT, byCondition("condition_accuracy_change_ratio")),
      withInterval("Oracle (lower is worse)", "oracle_change"),
      steps("Items lost to more frames (higher is worse)", PERCENT, { "{{figure}}": losses("_change_ratio") }),
      steps("Headroom", PERCENT, { change: score("headroom_change_ratio") }),
    ],
    "By budget": [
      bars("Accuracy now", PERCENT, byCondition("condition_accuracy_ratio")).min(0),
      steps("Accuracy", PERCENT, byCondition("condition_accuracy_ratio")),
      steps("Oracle against the best fixed budget", PERCENT, {
        oracle: score("oracle_ratio"),
        "best fixed": score("best_fixed_ratio"),
      }),
    ],
    Items: [
      steps("Headroom against noise", PERCENT, {
        "{{figure}}": `${named("headroom_ratio", "headroom")} or ${named("headroom_noise_ratio", "noise")}`,
      }).description("The noise is that of the repeat control, where the entry has one."),
      steps("Items lost to more frames", PERCENT, { "{{figure}}": losses("_ratio", 'drop="5"') }),
      withInterval("Text overwrite", "text_overwrite"),
    ],
    "By task": [
      steps("Best fixed", PERCENT, byTask("best_fixed")),
      steps("Headroom", PERCENT, byTask("headroom")),
      steps("Confusion", PERCENT, byTask("confusion")),
    ],
    Trials: trials(),
  });
}
