import type { Part, Warning } from "../../../protos/types.ts";
import { at, range } from "../../base/collections.ts";
import type { Item } from "../../evaluation/item.ts";
import type { ClipRequest, Plan, TrialGroup } from "../../evaluation/plan.ts";
import { PlannedTrial } from "../../evaluation/plan.ts";
import { probesOf } from "../../evaluation/probes.ts";
import { asking, fillPrompt } from "../../evaluation/prompt.ts";
import { checkTrialCount } from "../../evaluation/trial-set.ts";
import { seededRandom } from "../../statistics/random.ts";
import type { Scene } from "./backgrounds.ts";
import { ALONE, BLIND } from "./conditions.ts";
import { CONTEXTS, type ContextInput, type Segment, type Surroundings } from "./contexts.ts";
import { pointerTo, segmentLabel } from "./labels.ts";
import type { PositionSettings } from "./settings.ts";
import { POSITION_STYLE } from "./settings.ts";

/** `pointed` says which of the numbered segments the question is about, so it is no setting of a run. */
export type Layout = PositionSettings & { pointed?: boolean };

/**
 * Asks each item with its probe alone, and at each position among the same backgrounds. Any item's clip may serve as a
 * background.
 */
export function planPosition(
  items: Item[],
  settings: Layout,
  wanted = items,
  input: ContextInput = { videos: new Map() },
): Plan {
  const { blind, positions, atPositions = range(positions).map((before) => before + 1) } = settings;
  const probes = probesOf(items);
  const surroundings: Surroundings = blind
    ? { scenes: probes.map((probe) => [{ probe, background: [], items: probe.items }]), warnings: [] }
    : CONTEXTS[settings.context](probes, settings, input);
  const isWanted = new Set(wanted);
  const scenes = seededRandom(settings.seed, "clip order")
    .shuffled(surroundings.scenes)
    .map((ofProbe) =>
      ofProbe
        .map((scene) => ({ ...scene, items: scene.items.filter((item) => isWanted.has(item)) }))
        .filter((scene) => scene.items.length > 0),
    )
    .filter((ofProbe) => ofProbe.length > 0)
    .slice(0, settings.limitClips)
    .flat();
  const asked = new Set(scenes.flatMap((scene) => scene.items));
  const conditions = blind ? [BLIND] : [ALONE, ...atPositions.map(String)];
  checkTrialCount(asked.size, conditions.length);
  // Position p shares its first p − 1 segments with the last position, which therefore warms the cache for all.
  const lastFirst = conditions.toReversed();
  return {
    items: items.filter((item) => asked.has(item)),
    conditions,
    groups: scenes.map((scene) => groupOf(scene, lastFirst, settings)),
    warnings: [...surroundings.warnings, ...gapWarnings(settings)],
  };
}

/** A group's clip 0 is the probe, and the clips of its background follow. */
function groupOf(scene: Scene<Segment>, conditions: string[], settings: Layout): TrialGroup {
  const { framesPerClip: frames, probeFrames = frames, frameWidth: width, frameHeight: height } = settings;
  const clips: ClipRequest[] = settings.blind ? [] : [{ ...scene.probe.clip, frames: probeFrames, width, height }];
  const background: Part[] = [];
  for (const segment of scene.background) {
    if (typeof segment !== "string") clips.push({ ...segment, frames, width, height });
    background.push(typeof segment === "string" ? { text: segment } : { clip: clips.length - 1 });
  }
  const questions = scene.items.map((item) => ({
    item: item.id,
    ask: asking(item, settings, POSITION_STYLE),
    lead: settings.repeatQuestion
      ? [{ text: `${fillPrompt(settings.prompt, item, POSITION_STYLE, settings.recipe)}\n` }]
      : [],
  }));
  const trials = conditions.flatMap((condition) => {
    const shown = shownUnder(condition, background, settings);
    return questions.map(
      ({ item, ask, lead }) =>
        new PlannedTrial(item, condition, ask, condition === ALONE || lead.length === 0 ? shown : [...lead, ...shown]),
    );
  });
  return { clips, trials };
}

/** The probe alone gets no label and no leading question, so that RS keeps its meaning. */
function shownUnder(condition: string, background: Part[], { numberSegments, pointed }: Layout): Part[] {
  const probe: Part = { clip: 0, probe: true };
  if (condition === BLIND) return [];
  if (condition === ALONE) return [probe];
  const segments = background.toSpliced(Number(condition) - 1, 0, probe);
  if (!numberSegments) return segments;
  const numbered = segments.flatMap((segment, index) => [{ text: segmentLabel(index + 1) }, segment]);
  return pointed ? [...numbered, { text: pointerTo(Number(condition)) }] : numbered;
}

function gapWarnings({ positions, atPositions }: PositionSettings): Warning[] {
  if (!atPositions) return [];
  const hasEnds = at(atPositions, 0) === 1 && atPositions.at(-1) === positions;
  const message =
    `The probe stands at ${atPositions.length} of the ${positions} positions (${atPositions.join(", ")}), and RS is ` +
    "undefined at the others. Every figure and test covers these alone, so compare them only with runs at the same ones." +
    (hasEnds ? "" : " An end of the context is not among them, so the pattern describes only a part of it.");
  return [{ reason: "SOME_POSITIONS", message }];
}
