import { type Database, fromNow } from "./database/database.ts";
import type { PeerName } from "./service.ts";
import { recently } from "./waiting.ts";

/** What stands in the way of evaluations that no service can report itself, because it is away or never heard. */
export interface Holdups {
  /** Events have waited in the outbox for longer than they ever do while the bus works. */
  busStalled: boolean;
  unreadyServices: PeerName[];
  parked: { id: number; service: string; evaluation: string | null }[];
}

const STALL_MS = 5000;
const FRESH_MS = 1000;
const PARKED_READ = 1000;

export function watchHoldups(database: Database, unreadyServices: () => Promise<PeerName[]>): () => Promise<Holdups> {
  const platform = database.withSchema("platform");
  return recently(FRESH_MS, async () => {
    const [stale, parked, unready] = await Promise.all([
      platform.selectFrom("outbox").select("id").where("createTime", "<", fromNow(-STALL_MS)).limit(1).execute(),
      platform
        .selectFrom("parked")
        .select(["id", "service", "evaluation"])
        .orderBy("id", "desc")
        .limit(PARKED_READ)
        .execute(),
      unreadyServices(),
    ]);
    return { busStalled: stale.length > 0, parked, unreadyServices: unready };
  });
}
