import { sql } from "kysely";
import { at } from "../../../core/base/collections.ts";
import { parseTrialId } from "../../../core/evaluation/plan.ts";
import { decode } from "../../../protos/codec.ts";
import type { Call, Clip, ListShownRequest, Shown, ShownTrials } from "../../../protos/types.ts";
import type { BuilderStore } from "../tables.ts";

/** What was last sent for each of many trials, in brief. */
export async function listShown(
  { db }: BuilderStore,
  team: string,
  { id: evaluation, trials }: ListShownRequest,
): Promise<ShownTrials> {
  const items = [...new Set(trials.map((trial) => parseTrialId(trial).itemKey))];
  const rows = await db
    .selectFrom("batches")
    .select("payload")
    .where((row) => row.and({ team, evaluation }))
    .where(sql<boolean>`items && ${items}::text[]`)
    .orderBy("revision")
    .execute();
  const wanted = new Set(trials);
  const found = rows.flatMap(({ payload }) => {
    const { calls, clips } = decode("CallsRequested", payload);
    return calls.filter(({ id }) => wanted.has(id)).map((call) => [call.id, shownIn(call, clips)] as const);
  });
  return { trials: Object.fromEntries(found.flatMap(([id, shown]) => (shown ? [[id, shown]] : []))) };
}

function shownIn({ messages }: Call, clips: Clip[]): Shown | undefined {
  const parts = messages.flatMap((message) => message.parts);
  const shown = parts.flatMap(({ clip, probe }) => (clip === undefined ? [] : { ...at(clips, clip), probe }));
  const asked = shown.find(({ probe }) => probe) ?? shown[0];
  return (
    asked && {
      frameTimes: asked.frames.map(({ time }) => Math.round(time * 1000) / 1000),
      backgrounds: shown
        .filter((clip) => clip !== asked)
        .map(({ video, start, end }) => ({ video, start, end, frames: [] })),
    }
  );
}
