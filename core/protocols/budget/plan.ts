import type { Warning } from "../../../protos/types.ts";
import { at, groupBy, paginate } from "../../base/collections.ts";
import { MAX_BUDGET_FRAMES } from "../../base/limits.ts";
import { counted, someOf } from "../../base/wording.ts";
import type { Item } from "../../evaluation/item.ts";
import type { ClipRequest, Plan, PlanInput, TrialGroup } from "../../evaluation/plan.ts";
import { PlannedTrial } from "../../evaluation/plan.ts";
import { type Probe, probesInOrder } from "../../evaluation/probes.ts";
import { asking } from "../../evaluation/prompt.ts";
import { checkTrialCount } from "../../evaluation/trial-set.ts";
import type { CommonSettings } from "../common/settings.ts";
import { budgetOf } from "./conditions.ts";
import { framesHeld, requestOf } from "./frames.ts";
import { gridOf } from "./grid.ts";
import type { BudgetSettings } from "./settings.ts";
import { BUDGET_STYLE } from "./settings.ts";

/** What one condition shows of one clip. `text` shows nothing. */
interface View {
  condition: string;
  request: ClipRequest | undefined;
}

/** Asks each item under every budget of the grid. */
export function planBudget(input: PlanInput, settings: BudgetSettings, wanted = input.items): Plan {
  const probes = probesInOrder(input.items, settings, wanted);
  const { conditions, repeats, warnings } = gridOf(settings, (budget) =>
    probes.map(({ clip }) => requestOf(clip, budget, input, settings)),
  );
  const asked = new Set(probes.flatMap(({ items }) => items));
  checkTrialCount(asked.size, conditions.length);
  const scenes = probes.map((probe) => ({
    probe,
    views: conditions.map((condition): View => {
      const budget = budgetOf(condition);
      const shift = budget?.shift ? { by: budget.shift, of: repeats } : undefined;
      return { condition, request: budget && requestOf(probe.clip, budget, input, settings, shift) };
    }),
  }));
  return {
    items: input.items.filter((item) => asked.has(item)),
    conditions,
    groups: scenes.flatMap(({ probe, views }) =>
      paginate(views, MAX_BUDGET_FRAMES, ({ request }) => request?.sampling?.most ?? 0).map((page) =>
        groupOf(probe.items, page, settings),
      ),
    ),
    framesByRate: new Map(
      scenes.flatMap(({ probe, views }) => probe.items.map(({ id }) => [id, framesOfRates(views)])),
    ),
    warnings: [...warnings, ...sameInputWarnings(scenes, input, settings)],
  };
}

/** Condition by condition, so that a clip's questions follow one another behind the same frames. */
export function groupOf(items: Item[], views: View[], settings: CommonSettings): TrialGroup {
  const clips = views.flatMap(({ request }) => request ?? []);
  const questions = items.map((item) => ({ item: item.id, ask: asking(item, settings, BUDGET_STYLE) }));
  return {
    clips,
    trials: views.flatMap(({ condition, request }) => {
      const shown = request ? [{ clip: clips.indexOf(request), probe: true }] : [];
      return questions.map(({ item, ask }) => new PlannedTrial(item, condition, ask, shown));
    }),
  };
}

function framesOfRates(views: View[]): Record<string, number> {
  return Object.fromEntries(
    views.flatMap(({ condition, request }) =>
      request && budgetOf(condition)?.fps ? [[condition, request.frames]] : [],
    ),
  );
}

/** One warning for each set of conditions that cannot differ on some clips, or that gets fewer frames than it names. */
function sameInputWarnings(
  scenes: { probe: Probe; views: View[] }[],
  input: PlanInput,
  { source }: BudgetSettings,
): Warning[] {
  const findings = scenes.flatMap(({ probe, views }) => {
    const visual = views.flatMap(({ condition, request }) => (request ? [{ condition, request }] : []));
    const held = framesHeld(probe.clip, input, source);
    const inputs = groupBy(visual, ({ request: { frames, width, height, sampling } }) =>
      JSON.stringify([frames, width, height, frames < held && [sampling?.policy, sampling?.shift]]),
    );
    return [...inputs.values()]
      .filter((alike) => alike.length > 1 || isShort(at(alike, 0).request))
      .map((alike) => ({ clip: probe.name, conditions: alike.map(({ condition }) => condition) }));
  });
  return [...groupBy(findings, ({ conditions }) => conditions.join(", "))].map(([names, alike]) => {
    const clips = `${counted(alike.length, "clip")} (${someOf(alike.map(({ clip }) => clip).sort())})`;
    return at(alike, 0).conditions.length > 1
      ? {
          reason: "SAME_INPUT",
          message: `${names} are the same input on ${clips}, with too few frames or pixels to tell them apart.`,
        }
      : {
          reason: "FEWER_FRAMES",
          message: `${names} asks for more frames than there are in ${clips}, so each frame is sent once.`,
        };
  });
}

function isShort({ frames, sampling }: ClipRequest): boolean {
  return frames < (sampling?.most ?? 0);
}
