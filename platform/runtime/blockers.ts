import { isDiskFull } from "../base/disk-full.ts";
import { recently } from "../base/waiting.ts";
import type { PeerName } from "../config/service-names.ts";
import { type Database, fromNow } from "../database/database.ts";
import { checkDependencies } from "../observability/readiness.ts";

/** Blockers that a service cannot report itself, because it is down or never received the event. */
export interface Blockers {
  /** `behind`: the bus answers, but events have waited long in the outbox, as they do on a loaded machine. */
  bus: "working" | "behind" | "down";
  databaseFull: boolean;
  unreadyServices: PeerName[];
  parked: { id: number; service: string; evaluation: string | null }[];
}

const BEHIND_MS = 5000;
const FRESH_MS = 1000;
const PARKED_READ = 1000;

export function watchBlockers(
  database: Database,
  checkBus: () => Promise<void>,
  unreadyServices: () => Promise<PeerName[]>,
): () => Promise<Blockers> {
  const platform = database.withSchema("platform");
  return recently(FRESH_MS, async () => {
    const [stale, parked, unready, busWorks, databaseFull] = await Promise.all([
      platform.selectFrom("outbox").select("id").where("createTime", "<", fromNow(-BEHIND_MS)).limit(1).execute(),
      platform
        .selectFrom("parked")
        .select(["id", "service", "evaluation"])
        .orderBy("id", "desc")
        .limit(PARKED_READ)
        .execute(),
      unreadyServices(),
      checkDependencies({ bus: checkBus }).then(
        () => true,
        () => false,
      ),
      // On a full disk, the embedded database refuses even a write that changes nothing.
      platform
        .deleteFrom("leases")
        .where("name", "=", "")
        .execute()
        .then(() => false, isDiskFull),
    ]);
    const bus: Blockers["bus"] = !busWorks ? "down" : stale.length > 0 ? "behind" : "working";
    // The services behind api are not ready without the bus, and naming them all would hide the cause.
    return { bus, databaseFull, parked, unreadyServices: busWorks ? unready : [] };
  });
}
