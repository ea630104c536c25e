// An errand is a stream of calls to another checkpoint than the one under evaluation, such as its judge. The gateway
// queues it as an evaluation of its own, under its owner's spending cap, and ends it with its owner.
import type { EvaluationRevision } from "../../protos/types.ts";

export const MODEL_ROLES = ["captioner", "judge", "writer", "checker"] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

export function auxiliaryOf(owner: EvaluationRevision, role: ModelRole): EvaluationRevision {
  return { ...owner, id: `${owner.id}+${role}` };
}

/** What an id in the gateway's events stands for. */
export function parseAuxiliaryId(id: string): { owner: string; role?: ModelRole } {
  const [owner = id, role] = id.split("+");
  return { owner, role: role as ModelRole | undefined };
}

/** An evaluation's id and those of its errands, from any one of them. */
export function withAuxiliaries(id: string): string[] {
  const { owner } = parseAuxiliaryId(id);
  return [owner, ...MODEL_ROLES.map((role) => `${owner}+${role}`)];
}
