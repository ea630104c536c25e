// When a gate takes its early looks. They depend only on the plan, so the timing of answers cannot move them.
import type { ItemFacts } from "../../../protos/types.ts";
import { groupBy } from "../../base/collections.ts";
import { refuseProblems } from "../../base/errors.ts";
import { counted } from "../../base/wording.ts";
import { clipName, type Item } from "../../evaluation/item.ts";
import type { Plan } from "../../evaluation/plan.ts";
import { MIN_CLIPS } from "../../statistics/jackknife.ts";

/** The reasons that end an evaluation at an early look. */
export const GATE_FAILED = "GATE_FAILED";
export const GATE_PASSED = "GATE_PASSED";

/** The shares of the clips after which the gate takes an early look. The final analysis is one more look. */
const LOOK_SHARES = { stop: [1 / 3], pass: [0.25, 0.4, 0.65] };

/** Just under Pocock's level for four looks. Together they pass a loss equal to the tolerance 5% of the time at most. */
export const PASS_LOOK_ALPHA = 0.013;

export function looksInAll(passEarly: boolean): number {
  return LOOK_SHARES[passEarly ? "pass" : "stop"].length + 1;
}

/** A plan's items in the order of asking, which is a seeded shuffle of their clips. */
export function listItems({ items, groups }: Plan): ItemFacts[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const asked = new Set(groups.flatMap(({ trials }) => trials.map(({ item }) => item)));
  return [...asked].map((item) => {
    const { clip, task, question, options, truth } = byId.get(item) as Item;
    return { item, clip: clipName(clip), task, question, options, truth };
  });
}

/**
 * The items of each early look: its share of the clips, or fewer clips if they would exceed that share of the trials.
 */
export function itemsByLook<Asked extends { clip: string }>(items: Asked[], passEarly = false): Asked[][] {
  const clips = [...groupBy(items, ({ clip }) => clip).values()];
  return LOOK_SHARES[passEarly ? "pass" : "stop"].map((share) => {
    const early = clips.slice(0, Math.floor(clips.length * share));
    for (let count = early.flat().length; count > items.length * share; ) count -= early.pop()?.length ?? 0;
    if (early.length < MIN_CLIPS) {
      const message =
        `needs ${MIN_CLIPS} clips in the first ${passEarly ? "quarter" : "third"}, and of ` +
        `${counted(clips.length, "clip")} that holds ${early.length}. Add clips, or do not stop early.`;
      refuseProblems("GATE_INVALID", "the early stop", [{ field: passEarly ? "passEarly" : "stopEarly", message }]);
    }
    return early.flat();
  });
}
