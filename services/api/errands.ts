// The other checkpoints that an evaluation or a probe build calls, such as a judge or a captioner.
import type { Kysely } from "kysely";
import { ERRANDS, type Errand } from "../../core/errands.ts";
import { FramegaugeError, refuseProblems } from "../../core/errors.ts";
import { labelOf } from "../../core/wording.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import type { Peers } from "../../platform/service.ts";
import type { CallTarget, CheckpointName, Problem } from "../../protos/types.ts";
import { type CheckpointRow, findCheckpoint, toTarget } from "./checkpoints.ts";
import type { ApiTables } from "./tables.ts";

type Db = Kysely<ApiTables>;
type Named = Partial<Record<Errand, CheckpointName>>;

async function findErrands(db: Db, team: string, settings: Named): Promise<[keyof Named, CheckpointRow][]> {
  const found: [keyof Named, CheckpointRow][] = [];
  for (const role of ERRANDS) {
    const name = settings[role];
    if (!name) continue;
    const row = await findCheckpoint(db, team, name.model, name.checkpoint).catch((error: unknown) => {
      if (!(error instanceof FramegaugeError && error.code === "not-found")) throw error;
      const message = `The ${role} ${labelOf(name)} is not a registered checkpoint. Post it first, or give --${role}-endpoint.`;
      throw new FramegaugeError("invalid", `${role.toUpperCase()}_UNKNOWN`, message);
    });
    found.push([role, row]);
  }
  return found;
}

/** Refuses a judge or a captioner that is unknown, or does not answer. */
export async function requireErrands(db: Db, peers: Peers, settings: Named, caller: Caller): Promise<void> {
  const problems: Problem[] = [];
  for (const [field, { model, serving, weights }] of await findErrands(db, caller.team, settings)) {
    const checked = await peers["inference-gateway"].checkEndpoints(
      { model, serving, weights: weights ?? undefined },
      caller,
    );
    problems.push(...checked.problems.map(({ message }) => ({ field, message })));
  }
  refuseProblems("ENDPOINT_UNUSABLE", "the other models that are called", problems);
}

/**
 * A launched server keeps its slot until the evaluation ends, so two of one launcher could each wait for the other.
 * `model` is absent where it will not be called.
 */
export async function errandTargets(
  db: Db,
  team: string,
  settings: Named,
  model?: CheckpointRow,
): Promise<Partial<Record<Errand, CallTarget>>> {
  const errands = await findErrands(db, team, settings);
  const called = [...errands, ...(model ? [["model", model] as const] : [])];
  for (const [role, { id, weights }] of errands) {
    const rival =
      weights && called.find(([, other]) => other.id !== id && other.weights?.launcher === weights.launcher);
    if (!rival) continue;
    const message =
      `The ${role} and the ${rival[0]} both need the launcher "${weights.launcher}", and could wait for each other's ` +
      `slot for ever. Serve the ${role} at an endpoint, or through another launcher.`;
    throw new FramegaugeError("precondition", "LAUNCHER_SHARED", message);
  }
  return Object.fromEntries(errands.map(([role, row]) => [role, toTarget(row)]));
}
