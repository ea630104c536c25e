import type { Problem, Settings } from "../../protos/types.ts";
import { refuseProblems } from "../base/errors.ts";
import { counted } from "../base/wording.ts";
import { type Item, isOpenEnded } from "../evaluation/item.ts";
import type { Plan, PlanInput } from "../evaluation/plan.ts";
import { RECIPES } from "../evaluation/recipes.ts";
import { selectItems } from "../evaluation/selection.ts";
import { protocolNamed, type ResolvedSettings } from "./index.ts";
import { resolveSettings } from "./settings.ts";

/** Also returns the complete settings, since some defaults depend on the kind of the items. */
export function planEvaluation(input: PlanInput, given: Settings = {}): { plan: Plan; settings: ResolvedSettings } {
  const asked = selectItems(input.items, resolveSettings(given));
  const metric = given.metric ?? (given.judge ? "judge" : asked.some(isOpenEnded) ? "token-f1" : undefined);
  const settings = resolveSettings({ ...given, metric });
  refuseProblems("SETTINGS_INVALID", "the settings", [
    ...kindProblems(asked, settings),
    ...subtitleProblems(asked, settings),
  ]);
  const plan = protocolNamed(settings.protocol).plan(input, settings, asked);
  return { plan: settings.recipe ? { ...plan, items: plan.items.map(withGroupStructure) } : plan, settings };
}

/** As a stratum it reaches the report and the exports. */
function withGroupStructure(item: Item): Item {
  return item.groupStructure ? { ...item, strata: { ...item.strata, group_structure: item.groupStructure } } : item;
}

function subtitleProblems(items: Item[], { recipe }: ResolvedSettings): Problem[] {
  if (!recipe || !RECIPES[recipe].subtitles || items.some(({ subtitles }) => subtitles)) return [];
  return [
    { field: "recipe", message: "shows subtitles, and the dataset has none: give their folder with --subtitles" },
  ];
}

/** A mean of accuracies and text scores would mean nothing. */
function kindProblems(items: Item[], { metric, prompt }: ResolvedSettings): Problem[] {
  const open = items.filter(isOpenEnded).length;
  if (open === items.length) return [];
  if (open > 0) {
    const message =
      `The dataset has ${counted(open, "open-ended item")} and ${items.length - open} of multiple choice, whose ` +
      "scores do not mix. Choose with --where kind=open-ended or --where kind=multiple-choice.";
    return [{ field: "where", message }];
  }
  return [
    ...(metric
      ? [{ field: metric === "judge" ? "judge" : "metric", message: "is for open-ended items, and these have options" }]
      : []),
    ...(metric || prompt.includes("{options}") ? [] : [{ field: "prompt", message: "must hold {options}" }]),
  ];
}
