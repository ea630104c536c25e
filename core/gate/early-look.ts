// Where a gate looks before an evaluation's end. It rests on the plan alone, so no answer's timing can move it.
import type { ItemFacts } from "../../protos/types.ts";
import { groupBy } from "../collections.ts";
import { refuseProblems } from "../errors.ts";
import { clipName, type Item } from "../item.ts";
import type { Plan } from "../plan.ts";
import { MIN_CLIPS } from "../statistics/jackknife.ts";
import { counted } from "../wording.ts";

/** The reason that ends an evaluation whose gate failed at the early look. */
export const GATE_FAILED = "GATE_FAILED";

/** The early one and the one at the end, which share the gate's error evenly. */
export const LOOKS = 2;

const PARTS = 3;

/** A plan's items in the order of asking, which is a seeded shuffle of their clips. */
export function listItems({ items, groups }: Plan): ItemFacts[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const asked = new Set(groups.flatMap(({ trials }) => trials.map(({ item }) => item)));
  return [...asked].map((item) => {
    const { clip, task, question, options, truth } = byId.get(item) as Item;
    return { item, clip: clipName(clip), task, question, options, truth };
  });
}

/** The items of the first third of the clips, and of fewer where those would hold over a third of the trials. */
export function earlyItems<Asked extends { clip: string }>(items: Asked[]): Asked[] {
  const clips = [...groupBy(items, ({ clip }) => clip).values()];
  const early = clips.slice(0, Math.floor(clips.length / PARTS));
  for (let count = early.flat().length; count * PARTS > items.length; ) count -= early.pop()?.length ?? 0;
  if (early.length < MIN_CLIPS) {
    const message =
      `needs ${MIN_CLIPS} clips in the first third, and of ${counted(clips.length, "clip")} ` +
      `that holds ${early.length}. Add clips, or do not stop early.`;
    refuseProblems("GATE_INVALID", "the early stop", [{ field: "stopEarly", message }]);
  }
  return early.flat();
}
