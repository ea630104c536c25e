import type { Warning } from "../../../protos/types.ts";
import { range } from "../../base/collections.ts";
import { refuseProblems } from "../../base/errors.ts";
import { counted, someOf } from "../../base/wording.ts";
import type { Item } from "../../evaluation/item.ts";
import type { ClipRequest, Plan, PlanInput, TrialGroup } from "../../evaluation/plan.ts";
import { type Probe, probesInOrder } from "../../evaluation/probes.ts";
import { checkTrialCount } from "../../evaluation/trial-set.ts";
import { seededRandom } from "../../statistics/random.ts";
import { DEFAULT_PIXELS } from "../budget/conditions.ts";
import { requestOf } from "../budget/frames.ts";
import { groupOf } from "../budget/plan.ts";
import { CONDITIONS, type Condition } from "./conditions.ts";
import { type AblationSettings, LEAST_FRAMES } from "./settings.ts";

type Sampled = Probe & { request: ClipRequest };

/** `full` and `text` are the very requests of a budget run, so the two protocols share frames and stored replies. */
export function planAblation(input: PlanInput, settings: AblationSettings, wanted: Item[]): Plan {
  const budget = { frames: settings.ablationFrames, pixels: DEFAULT_PIXELS, policy: "uniform" } as const;
  const all = probesInOrder(input.items, settings, wanted).map(
    (probe): Sampled => ({ ...probe, request: requestOf(probe.clip, budget, input, settings) }),
  );
  const probes = all.filter(({ request }) => request.frames >= LEAST_FRAMES);
  if (probes.length === 0) {
    const message = `No clip has ${LEAST_FRAMES} frames, and fewer cannot be shuffled.`;
    refuseProblems("SETTINGS_INVALID", "the settings", [{ field: "protocol", message }]);
  }
  const asked = new Set(probes.flatMap(({ items }) => items));
  checkTrialCount(asked.size, CONDITIONS.length);
  return {
    items: input.items.filter((item) => asked.has(item)),
    conditions: [...CONDITIONS],
    groups: probes.map((probe) => trialsOf(probe, settings)),
    warnings: shortClipWarnings(all, settings),
  };
}

function trialsOf({ name, items, request }: Sampled, settings: AblationSettings): TrialGroup {
  const requests: Record<Condition, ClipRequest | undefined> = {
    full: request,
    text: undefined,
    single: { ...request, order: [request.frames >> 1] },
    shuffled: { ...request, order: shuffledOrder(request.frames, settings.seed, name) },
    reversed: { ...request, order: range(request.frames).reverse() },
  };
  return groupOf(
    items,
    CONDITIONS.map((condition) => ({ condition, request: requests[condition] })),
    settings,
  );
}

/** Neither the true order nor its reverse. */
function shuffledOrder(frames: number, seed: number, clip: string): number[] {
  const random = seededRandom(seed, "frame order", clip);
  for (;;) {
    const order = random.shuffled(range(frames));
    const isTrue = order.every((index, place) => index === place);
    if (!isTrue && order.some((index, place) => index !== frames - 1 - place)) return order;
  }
}

function shortClipWarnings(probes: Sampled[], { ablationFrames }: AblationSettings): Warning[] {
  const warn = (reason: string, least: number, under: number, consequence: string): Warning[] => {
    const names = probes.flatMap(({ name, request: { frames } }) => (frames >= least && frames < under ? name : []));
    const clips = `${counted(names.length, "clip has", "clips have")} fewer than ${under} frames`;
    return names.length > 0 ? [{ reason, message: `${clips}, so ${consequence}: ${someOf(names.sort())}.` }] : [];
  };
  return [
    ...warn("CLIPS_TOO_SHORT", 0, LEAST_FRAMES, "there is nothing to shuffle and the questions are left out"),
    ...warn("FEWER_FRAMES", LEAST_FRAMES, ablationFrames, "each frame is sent once"),
  ];
}
