import type { Problem } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { refuseProblems } from "../../base/errors.ts";
import { type ClipSpan, clipNamed, type Item } from "../../evaluation/item.ts";
import type { Probe } from "../../evaluation/probes.ts";
import { type Random, seededRandom } from "../../statistics/random.ts";
import type { PositionSettings } from "./settings.ts";

/** Items that see the same probe and background. */
export interface Scene<Segment = ClipSpan> {
  probe: Probe;
  background: Segment[];
  items: Item[];
}

/** The scenes of each probe. Backgrounds are the dataset's where it names them, and otherwise drawn by seed. */
export function chooseBackgrounds(
  probes: Probe[],
  { positions, seed }: Pick<PositionSettings, "positions" | "seed">,
): Scene[][] {
  const pools = groupBy(probes, ({ videoType }) => videoType);
  const draw = (probe: Probe): ClipSpan[] => drawClips(probe, pools.get(probe.videoType) ?? [], positions - 1, seed);
  const scenes = probes.map((probe) =>
    [...groupBy(probe.items, (item) => JSON.stringify(item.backgrounds?.[positions])).values()].map((items) => ({
      probe,
      background: namedBackground(at(items, 0), positions) ?? draw(probe),
      items,
    })),
  );
  const byOrigin = groupBy(scenes.flat(), ({ items }) =>
    namedBackground(at(items, 0), positions) ? "named" : "drawn",
  );
  refuseProblems("PLAN_IMPOSSIBLE", `the backgrounds for ${positions} positions`, [
    ...(byOrigin.get("named") ?? []).flatMap((scene) => namingProblems(scene, positions)),
    ...shortages(byOrigin.get("drawn") ?? [], positions),
  ]);
  return scenes;
}

function namedBackground(item: Item, positions: number): ClipSpan[] | undefined {
  return item.backgrounds?.[positions]?.map(clipNamed);
}

function drawClips(probe: Probe, pool: Probe[], count: number, seed: number): ClipSpan[] {
  const random = seededRandom(seed, "background", probe.name);
  return drawSome(pool, count, random, ({ clip }) => !overlap(clip, probe.clip)).map(({ clip }) => clip);
}

/**
 * Draws up to `count` values that fit, with a partial shuffle that records only its swaps. So a large pool costs
 * nothing extra, and a longer draw begins with a shorter one.
 */
export function drawSome<T>(pool: T[], count: number, random: Random, fits = (_one: T): boolean => true): T[] {
  const swaps = new Map<number, number>();
  const drawn: T[] = [];
  for (let last = pool.length - 1; last >= 0 && drawn.length < count; last--) {
    const pick = random.below(last + 1);
    const one = at(pool, swaps.get(pick) ?? pick);
    swaps.set(pick, swaps.get(last) ?? last);
    if (fits(one)) drawn.push(one);
  }
  return drawn;
}

function overlap(a: ClipSpan, b: ClipSpan): boolean {
  return a.video === b.video && (a.start ?? 0) < (b.end ?? Infinity) && (b.start ?? 0) < (a.end ?? Infinity);
}

function namingProblems({ probe, background, items }: Scene, positions: number): Problem[] {
  const messages: string[] = [];
  if (background.length !== positions - 1) {
    messages.push(`${positions} positions need ${positions - 1} backgrounds, but the row names ${background.length}.`);
  }
  if (background.some((clip) => overlap(clip, probe.clip))) {
    messages.push(`"${probe.clip.video}" is both the probe and one of its backgrounds.`);
  }
  return items.flatMap(({ row }) => messages.map((message) => ({ row, message })));
}

/** One problem for each video type that has too few clips. It describes the probe with the largest shortage. */
function shortages(scenes: Scene[], positions: number): Problem[] {
  const short = scenes
    .filter(({ background }) => background.length < positions - 1)
    .sort((a, b) => a.background.length - b.background.length);
  const possible = (short[0]?.background.length ?? 0) + 1;
  const remedy = possible > 1 ? `or use --positions ${possible}` : "since even --positions 2 needs 2";
  return [...groupBy(short, ({ probe }) => probe.videoType)].map(([videoType, scenes]) => {
    const { probe, background } = at(scenes, 0);
    const clips = videoType === undefined ? "clips" : `clips of video type "${videoType}"`;
    return {
      field: "positions",
      message:
        `${positions} positions need ${positions} ${clips}: the probe and ${positions - 1} that do not overlap it. ` +
        `Beside "${probe.name}" the dataset has ${background.length}. Add clips, ${remedy}.`,
    };
  });
}
