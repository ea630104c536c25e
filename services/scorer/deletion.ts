import type { EventHandlers } from "../../platform/bus/delivery.ts";
import type { Platform } from "../../platform/runtime/service.ts";
import { recordVerdict } from "./comparisons/verdicts.ts";
import type { ScorerStore } from "./tables.ts";

export function deletionEvents(store: ScorerStore, platform: Platform): EventHandlers {
  return {
    "evaluation.deleted": ({ evaluation: { team, id } }) => forgetEvaluation(store, team, id),
    // This event is about several evaluations, so the bus delivers it even if one of them was deleted.
    "verdict.decided": (event) => {
      const evaluations = event.verdict.entries.flatMap(({ evaluation }) => evaluation ?? []);
      return unlessDeleted(store, platform, event.team, evaluations, recordVerdict(store, event));
    },
  };
}

/** A comparison is deleted with its candidate, but not with its baseline: a later verdict may depend on it. */
function forgetEvaluation(store: ScorerStore, team: string, id: string): Promise<void> {
  return store.transaction(async (db) => {
    // This comes first, since every writer of the other tables locks this row.
    await db.deleteFrom("evaluations").where("id", "=", id).execute();
    for (const table of ["items", "trials", "reports", "verdicts"] as const) {
      await db.deleteFrom(table).where("evaluation", "=", id).execute();
    }
    await db.deleteFrom("comparisons").where("team", "=", team).where("candidate", "=", id).execute();
  });
}

/** For a write that was not caused by an event of these evaluations. Undoes it for any that has been deleted. */
export async function unlessDeleted<T>(
  store: ScorerStore,
  { isDeleted }: Pick<Platform, "isDeleted">,
  team: string,
  evaluations: string[],
  write: Promise<T>,
): Promise<T> {
  const result = await write;
  for (const id of evaluations) if (await isDeleted(id)) await forgetEvaluation(store, team, id);
  return result;
}
