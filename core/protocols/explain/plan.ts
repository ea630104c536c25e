import type { Choices } from "../../../protos/types.ts";
import { at, groupBy, range } from "../../base/collections.ts";
import { refuseProblems } from "../../base/errors.ts";
import { counted } from "../../base/wording.ts";
import type { Item } from "../../evaluation/item.ts";
import type { Plan, PlanInput, TrialGroup } from "../../evaluation/plan.ts";
import { probesInOrder } from "../../evaluation/probes.ts";
import { checkTrialCount } from "../../evaluation/trial-set.ts";
import { MIN_CLIPS } from "../../statistics/jackknife.ts";
import { ALONE } from "../position/conditions.ts";
import { type Layout, planPosition } from "../position/plan.ts";
import { weakCount } from "../position/weak-positions.ts";
import { remediesToTry } from "./choices.ts";
import { askedPositions, lengthConditions, remediesFor, VARIANTS, type Variant } from "./conditions.ts";
import { type ExplainSettings, positionSettingsOf } from "./settings.ts";
import { type Ask, asksOf, conditionOf, conditionsOf, HALF, lastStageOf, type Subject } from "./stages.ts";

type Clip = Subject & { items: Item[] };

/** Every trial is one that the position protocol would plan under some settings, so their replies are shared. */
export function planExplanation(input: PlanInput, settings: ExplainSettings, wanted: Item[]): Plan {
  const clips = chooseClips(input.items, settings, wanted);
  const halves = new Map(clips.flatMap(({ items, half }) => items.map((item) => [item, half])));
  const positions = askedPositions(settings);
  const variants: Variant[] = ["pointed", "blank", ...remediesFor(settings)];
  const conditions = [
    ...conditionsOf({ positions }),
    ...lengthConditions(settings.lengths),
    ...variants.flatMap((variant) => conditionsOf({ variant, positions })),
  ];
  checkTrialCount(halves.size, conditions.length);

  const choices = withForecast(input.choices, settings, clips.length);
  const stages = range(lastStageOf(choices) + 1).map((stage) => planStage(stage, clips, input, settings, choices));
  const settled = stages.slice(0, choices.stage + 1);
  return {
    items: input.items.flatMap((item) => {
      const half = halves.get(item);
      return half ? { ...item, strata: { ...item.strata, [HALF]: half } } : [];
    }),
    conditions,
    groups: stages.flatMap(({ groups }) => groups),
    stage: {
      number: choices.stage,
      settledGroups: settled.length < stages.length ? settled.flatMap(({ groups }) => groups).length : undefined,
    },
    warnings: at(stages, 0).warnings?.filter(({ reason }) => reason !== "SOME_POSITIONS"),
  };
}

/** Clips take turns, so the halves are of one size, and a clip keeps its half when more items are asked. */
function chooseClips(all: Item[], settings: ExplainSettings, wanted: Item[]): Clip[] {
  const clips: Clip[] = [];
  let items = 0;
  for (const probe of probesInOrder(all, settings, wanted)) {
    if (items >= settings.explainItems && clips.length >= 2 * MIN_CLIPS) break;
    clips.push({ clip: probe.name, items: probe.items, half: clips.length % 2 === 0 ? "first" : "second" });
    items += probe.items.length;
  }
  const positions = askedPositions(settings).length;
  const message = `An explanation needs ${MIN_CLIPS} clips and 2 positions, and these settings give ${counted(clips.length, "clip")} and ${counted(positions, "position")}.`;
  refuseProblems("PLAN_IMPOSSIBLE", "the settings", clips.length < MIN_CLIPS || positions < 2 ? [{ message }] : []);
  return clips;
}

/** Fills in what is not chosen yet with what would cost the most. */
function withForecast(made: Choices | undefined, settings: ExplainSettings, clips: number): Choices {
  const positions = askedPositions(settings);
  const weak = positions.slice(0, weakCount(positions));
  const remedies = remediesToTry(settings, Math.floor(clips / 2));
  const choices = made ?? { stage: 0, firstHalf: weak, secondHalf: weak, hasLoss: true, remedies };
  return { ...choices, remedy: choices.remedy ?? choices.remedies.at(-1) };
}

function planStage(
  stage: number,
  clips: Clip[],
  input: PlanInput,
  settings: ExplainSettings,
  choices: Choices,
): Pick<Plan, "groups" | "warnings"> {
  const asked = clips.flatMap((clip) => asksOf(stage, clip, settings, choices).map((ask) => ({ ask, ...clip })));
  const plans = [...groupBy(asked, ({ ask }) => JSON.stringify(ask)).values()].map((alike) =>
    planAsk(
      at(alike, 0).ask,
      alike.flatMap(({ items }) => items),
      input,
      settings,
    ),
  );
  // Trials that show the same clips stay in one group, and so on one replica.
  const sameClips = groupBy(
    plans.flatMap(({ groups }) => groups),
    (group) => JSON.stringify(group.clips),
  );
  const groups = [...sameClips.values()].map(
    (own): TrialGroup => ({ clips: at(own, 0).clips, trials: own.flatMap(({ trials }) => trials) }),
  );
  return { groups, warnings: plans[0]?.warnings };
}

function planAsk(ask: Ask, items: Item[], input: PlanInput, settings: ExplainSettings): Plan {
  const layout: Layout = {
    ...positionSettingsOf(settings),
    ...(ask.variant && VARIANTS[ask.variant]),
    positions: ask.length ?? settings.positions,
    atPositions: ask.positions,
    limitClips: undefined,
  };
  const plan = planPosition(input.items, layout, items, input);
  const hasAlone = conditionsOf(ask).includes(ALONE);
  const groups = plan.groups.map(({ clips, trials }) => ({
    clips,
    trials: trials.flatMap((trial) => {
      if (trial.condition === ALONE) return hasAlone ? trial : [];
      return trial.under(conditionOf(ask, Number(trial.condition)));
    }),
  }));
  return { ...plan, groups };
}
