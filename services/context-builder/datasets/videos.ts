import { json } from "../../../platform/database/database.ts";
import type { VideoFacts } from "../frames/inspect.ts";
import type { BuilderStore } from "../tables.ts";

export interface UploadedVideo {
  kind: VideoFacts["kind"];
  /** The hash of the file, or of the folder's listing. */
  sha256: string;
  /** ffmpeg takes it as a hint of the format. */
  extension?: string;
}

export interface ServerVideo {
  path: string;
  /** A caller with an API key named this path, so it is opened only while it is inside the team's folders. */
  confined?: boolean;
}

/** A dataset's video: its name there, what it held at registration, and where it is. */
export type RegisteredVideo = { name: string; facts: VideoFacts } & (ServerVideo | { upload: UploadedVideo });

/** 0.1.0 noted neither a file's codec and colours, nor when its picture starts. */
export function isCurrent({ kind, codec }: VideoFacts): boolean {
  return kind === "frames" || codec !== undefined;
}

/** Inspects a video only when it is new or its stamp has changed. Throws a MediaError. */
export async function rememberedFacts(
  store: BuilderStore,
  place: { team: string; path: string; stamp: string },
  inspect: () => Promise<VideoFacts>,
): Promise<VideoFacts> {
  const known = await store.db
    .selectFrom("inspections")
    .select("facts")
    .where((row) => row.and(place))
    .executeTakeFirst();
  if (known && isCurrent(known.facts)) return known.facts;
  const facts = await inspect();
  const latest = { stamp: place.stamp, facts: json(facts) };
  await store.db
    .insertInto("inspections")
    .values({ ...place, ...latest })
    .onConflict((conflict) => conflict.columns(["team", "path"]).doUpdateSet(latest))
    .execute();
  return facts;
}
