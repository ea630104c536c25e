import { json } from "../../platform/database/database.ts";
import { inspectVideo, type VideoFacts, videoStamp } from "./media/inspect.ts";
import type { BuilderStore } from "./tables.ts";

/** A dataset's video: its name there, what it held at registration, and where it is. */
export interface RegisteredVideo {
  name: string;
  facts: VideoFacts;
  path: string;
}

/** Reads a file only when it is new or has changed since it was last inspected. Throws a MediaError. */
export async function currentFacts(
  store: BuilderStore,
  team: string,
  path: string,
  signal: AbortSignal,
): Promise<VideoFacts> {
  const stamp = await videoStamp(path);
  const known = await store.db
    .selectFrom("inspections")
    .select("facts")
    .where((row) => row.and({ team, path, stamp }))
    .executeTakeFirst();
  if (known) return known.facts;
  const facts = await inspectVideo(path, signal);
  await store.db
    .insertInto("inspections")
    .values({ team, path, stamp, facts: json(facts) })
    .onConflict((conflict) => conflict.columns(["team", "path"]).doUpdateSet({ stamp, facts: json(facts) }))
    .execute();
  return facts;
}
