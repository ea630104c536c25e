import type { EventHandlers } from "../../platform/bus/delivery.ts";
import type { Platform } from "../../platform/runtime/service.ts";
import { recordVerdict } from "./comparisons/verdicts.ts";
import type { ScorerStore } from "./tables.ts";

export function deletionEvents(store: ScorerStore, platform: Platform): EventHandlers {
  return {
    "evaluation.deleted": ({ evaluation: { team, id } }) => forgetEvaluation(store, team, id),
    // It is about several evaluations, so the bus lets it through.
    "verdict.decided": (event) => {
      const evaluations = event.verdict.entries.flatMap(({ evaluation }) => evaluation ?? []);
      return unlessDeleted(store, platform, event.team, evaluations, recordVerdict(store, event));
    },
  };
}

/** A comparison goes with its candidate. It outlives its baseline, since a later checkpoint's verdict may rest on it. */
function forgetEvaluation(store: ScorerStore, team: string, id: string): Promise<void> {
  return store.transaction(async (db) => {
    // First, since whatever writes the others holds this row's lock.
    await db.deleteFrom("evaluations").where("id", "=", id).execute();
    for (const table of ["items", "trials", "reports", "verdicts"] as const) {
      await db.deleteFrom(table).where("evaluation", "=", id).execute();
    }
    await db.deleteFrom("comparisons").where("team", "=", team).where("candidate", "=", id).execute();
  });
}

/** For a write that no event of these evaluations has caused: takes it back where one has been deleted. */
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
