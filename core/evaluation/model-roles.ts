// An errand is a stream of calls to another checkpoint than the one under evaluation, such as its judge. The gateway
// queues it as an evaluation of its own, under its owner's spending cap, and ends it with its owner.
import type { EvaluationRevision } from "../../protos/types.ts";

export const ERRANDS = ["captioner", "judge", "writer", "checker"] as const;
export type Errand = (typeof ERRANDS)[number];

export function errandOf(owner: EvaluationRevision, errand: Errand): EvaluationRevision {
  return { ...owner, id: `${owner.id}+${errand}` };
}

/** What an id in the gateway's events stands for. */
export function parseErrand(id: string): { owner: string; errand?: Errand } {
  const [owner = id, errand] = id.split("+");
  return { owner, errand: errand as Errand | undefined };
}

/** An evaluation's id and those of its errands, from any one of them. */
export function withErrands(id: string): string[] {
  const { owner } = parseErrand(id);
  return [owner, ...ERRANDS.map((errand) => `${owner}+${errand}`)];
}
