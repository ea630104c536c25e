// Auxiliary calls go to a checkpoint other than the one under evaluation, such as its judge. The gateway queues each
// model role as a separate evaluation, which shares its owner's spending cap and ends with its owner.
import type { EvaluationRevision } from "../../protos/types.ts";

export const MODEL_ROLES = ["captioner", "judge", "writer", "checker"] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

export function auxiliaryOf(owner: EvaluationRevision, role: ModelRole): EvaluationRevision {
  return { ...owner, id: `${owner.id}+${role}` };
}

/** Splits an id from the gateway's events into its owner and its model role. */
export function parseAuxiliaryId(id: string): { owner: string; role?: ModelRole } {
  const [owner = id, role] = id.split("+");
  return { owner, role: role as ModelRole | undefined };
}

/** An evaluation's id and the ids of its auxiliary calls, given any one of these ids. */
export function withAuxiliaries(id: string): string[] {
  const { owner } = parseAuxiliaryId(id);
  return [owner, ...MODEL_ROLES.map((role) => `${owner}+${role}`)];
}
