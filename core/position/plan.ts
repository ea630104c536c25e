import type { Part } from "../../protos/types.ts";
import { range } from "../collections.ts";
import type { Item } from "../item.ts";
import type { Plan, PlannedTrial, TrialGroup } from "../plan.ts";
import { asking } from "../prompt.ts";
import type { PositionSettings } from "../settings.ts";
import { seededRandom } from "../statistics/random.ts";
import { chooseBackgrounds, probesOf, type Scene } from "./backgrounds.ts";

/** A condition, and the clips that it shows. A group's clip 0 is the probe, and its background follows. */
interface Layout {
  condition: string;
  parts: Part[];
}

/** Asks each item with its probe alone, and at each position among the same backgrounds, which any item may lend. */
export function planPosition(items: Item[], settings: PositionSettings, wanted = items): Plan {
  const isWanted = new Set(wanted);
  const scenes = seededRandom(settings.seed, "clip order")
    .shuffled(chooseBackgrounds(probesOf(items), settings))
    .map((ofProbe) =>
      ofProbe
        .map((scene) => ({ ...scene, items: scene.items.filter((item) => isWanted.has(item)) }))
        .filter((scene) => scene.items.length > 0),
    )
    .filter((ofProbe) => ofProbe.length > 0)
    .slice(0, settings.limitClips)
    .flat();
  const asked = new Set(scenes.flatMap((scene) => scene.items));
  const layouts = layoutsOf(settings.positions);
  // Position p shares its first p − 1 segments with the last position, which therefore warms the cache for all.
  const lastFirst = layouts.toReversed();
  return {
    items: items.filter((item) => asked.has(item)),
    conditions: layouts.map(({ condition }) => condition),
    groups: scenes.map((scene) => groupOf(scene, lastFirst, settings)),
  };
}

function layoutsOf(positions: number): Layout[] {
  const probe: Part = { clip: 0, probe: true };
  const background = range(positions - 1).map((index): Part => ({ clip: index + 1 }));
  return [
    { condition: "alone", parts: [probe] },
    ...range(positions).map((before) => ({
      condition: `${before + 1}`,
      parts: background.toSpliced(before, 0, probe),
    })),
  ];
}

function groupOf({ probe, background, items }: Scene, layouts: Layout[], settings: PositionSettings): TrialGroup {
  const { framesPerClip: frames, frameWidth: width, frameHeight: height } = settings;
  const questions = items.map((item) => ({ item: item.id, ask: asking(item, settings) }));
  return {
    clips: [probe.clip, ...background].map((clip) => ({ ...clip, frames, width, height })),
    trials: layouts.flatMap(({ condition, parts }) =>
      questions.map(({ item, ask }): PlannedTrial => ({ item, condition, messages: ask(parts) })),
    ),
  };
}
