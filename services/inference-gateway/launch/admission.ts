// How a checkpoint gets a slot: it waits for its marker, then for its turn.
import { SUPERSEDED } from "../../../core/comparison/verdict.ts";
import type { Launch } from "../../../protos/types.ts";
import { FatalFault } from "../routing/pool.ts";
import { type Catalogue, findOffer } from "./catalogue.ts";
import type { Demand } from "./demand.ts";
import type { Order } from "./launcher.ts";
import { findSuccessor, joinQueue, type LaunchRow, takeSlot } from "./records.ts";
import { locateWeights } from "./weights.ts";

export interface Applicant {
  checkpoint: string;
  team: string;
  launch: Launch;
  /** The checkpoint has been launched before, so its weights were complete then. */
  wasServed: boolean;
  /** Its place in the queue from before a restart. */
  place: LaunchRow | undefined;
}

/**
 * Resolves with a recorded launch, or undefined once no launch is needed. Throws a FramegaugeError to fail the wait.
 */
export async function awaitSlot(
  catalogue: Catalogue,
  demand: Demand,
  { checkpoint, team, launch, wasServed, place }: Applicant,
): Promise<Order | undefined> {
  const { weights } = launch;
  const { slots, markerSeconds } = findOffer(catalogue, team, weights.launcher).definition;
  let row = place;
  for await (const _ of demand.polls()) {
    if (!demand.hasCalls) break;
    const requestTime = demand.evaluations[0]?.requestTime as Date;
    // Never supersede work that has begun, or a retry: a retry asks for this specific checkpoint.
    if (launch.givesWay && !wasServed && demand.evaluations.every(({ revision }) => revision === 1)) {
      const later = await demand.commit((db) => findSuccessor(db, team, launch));
      const which = later?.step === undefined ? "" : ` (step ${later.step})`;
      if (later) throw new FatalFault(SUPERSEDED, `A later checkpoint${which} took this one's place in the queue.`);
    }

    const { path, isWhole } = await locateWeights(catalogue, team, weights);
    if (isWhole) {
      const queued = row ?? (await demand.commit((db) => joinQueue(db, checkpoint, team, launch, requestTime)));
      row = queued;
      const turn = await demand.commit((db) => takeSlot(db, queued, slots, path));
      if (typeof turn !== "number") return turn;
      await demand.announce(`a slot of the launcher "${weights.launcher}" (${turn} ahead)`);
    } else if (row || wasServed || weights.marker === undefined) {
      throw new FatalFault("WEIGHTS_GONE", `The weights at ${weights.path} were deleted before their turn came.`);
    } else {
      const marker = `the marker ${weights.marker} in ${weights.path}`;
      if (Date.now() - requestTime.getTime() > markerSeconds * 1000) {
        const message = `After ${markerSeconds} s there is no sign of ${marker}: the weights are unfinished, or deleted.`;
        throw new FatalFault("MARKER_MISSING", message);
      }
      await demand.announce(marker);
    }
  }
  return undefined;
}
