import type { Warning } from "../../../protos/types.ts";
import { refuseProblems } from "../../base/errors.ts";
import { counted, someOf } from "../../base/wording.ts";
import { LEAST_TO_SHUFFLE } from "../../evaluation/frame-order.ts";
import type { Item } from "../../evaluation/item.ts";
import type { ClipRequest, Plan, PlanInput, TrialGroup } from "../../evaluation/plan.ts";
import { type Probe, probesInOrder } from "../../evaluation/probes.ts";
import { checkTrialCount } from "../../evaluation/trial-set.ts";
import { DEFAULT_PIXELS } from "../budget/conditions.ts";
import { requestOf } from "../budget/frames.ts";
import { groupOf } from "../budget/plan.ts";
import { CONDITIONS, type Condition } from "./conditions.ts";
import type { AblationSettings } from "./settings.ts";

type Sampled = Probe & { request: ClipRequest };

/** `full` and `text` are the very requests of a budget run, so the two protocols share frames and stored replies. */
export function planAblation(input: PlanInput, settings: AblationSettings, wanted: Item[]): Plan {
  const budget = { frames: settings.ablationFrames, pixels: DEFAULT_PIXELS, policy: "uniform" } as const;
  const all = probesInOrder(input.items, settings, wanted).map(
    (probe): Sampled => ({ ...probe, request: requestOf(probe.clip, budget, input, settings) }),
  );
  const probes = all.filter(({ request }) => request.frames >= LEAST_TO_SHUFFLE);
  if (probes.length === 0) {
    const message = `No clip has ${LEAST_TO_SHUFFLE} frames, and fewer cannot be shuffled.`;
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
    single: { ...request, order: "middle" },
    shuffled: { ...request, order: { shuffledBy: [settings.seed, name] } },
    reversed: { ...request, order: "reversed" },
  };
  return groupOf(
    items,
    CONDITIONS.map((condition) => ({ condition, request: requests[condition] })),
    settings,
  );
}

function shortClipWarnings(probes: Sampled[], { ablationFrames }: AblationSettings): Warning[] {
  const warn = (reason: string, least: number, under: number, consequence: string): Warning[] => {
    const names = probes.flatMap(({ name, request: { frames } }) => (frames >= least && frames < under ? name : []));
    const clips = `${counted(names.length, "clip has", "clips have")} fewer than ${under} frames`;
    return names.length > 0 ? [{ reason, message: `${clips}, so ${consequence}: ${someOf(names.sort())}.` }] : [];
  };
  return [
    ...warn("CLIPS_TOO_SHORT", 0, LEAST_TO_SHUFFLE, "there is nothing to shuffle and the questions are left out"),
    ...warn("FEWER_FRAMES", LEAST_TO_SHUFFLE, ablationFrames, "each frame is sent once"),
  ];
}
