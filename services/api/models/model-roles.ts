// The other checkpoints that an evaluation or a probe build calls, such as a judge or a captioner.
import type { Kysely } from "kysely";
import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { labelOf } from "../../../core/base/wording.ts";
import { MODEL_ROLES, type ModelRole } from "../../../core/evaluation/model-roles.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { CallTarget, CheckpointName, Problem, Serving } from "../../../protos/types.ts";
import type { ApiTables } from "../tables.ts";
import { type CheckpointRow, findCheckpoint, toTarget } from "./checkpoints.ts";

type Db = Kysely<ApiTables>;
type Named = Partial<Record<ModelRole, CheckpointName>>;

async function findRoles(db: Db, team: string, settings: Named): Promise<[keyof Named, CheckpointRow][]> {
  const found: [keyof Named, CheckpointRow][] = [];
  for (const role of MODEL_ROLES) {
    const name = settings[role];
    if (!name) continue;
    const row = await findCheckpoint(db, team, name.model, name.checkpoint).catch((error: unknown) => {
      if (!(error instanceof FramegaugeError && error.code === "not-found")) throw error;
      const message = `The ${role} ${labelOf(name)} is not a registered checkpoint. Post it first, or give --${role}-endpoint.`;
      throw new FramegaugeError("invalid", `${role.toUpperCase()}_UNKNOWN`, message);
    });
    if (row.serving.offline) {
      throw new FramegaugeError(
        "invalid",
        "NEEDS_A_SERVER",
        `The ${role} ${labelOf(name)} is offline, and needs a server.`,
      );
    }
    found.push([role, row]);
  }
  return found;
}

/** Where an evaluation's checkpoint and its other models are served. */
export async function servingsOf(db: Db, checkpoint: CheckpointRow, settings: Named = {}): Promise<Serving[]> {
  const roles = await findRoles(db, checkpoint.team, settings);
  return [checkpoint, ...roles.map(([, row]) => row)].map(({ serving }) => serving);
}

type Served = Pick<CheckpointRow, "serving">;

/** The default key belongs to the evaluated model. Another role gets it only at an origin that already receives it. */
function sharesKey({ serving }: Served, model: Served | undefined): boolean {
  const origins = (model?.serving.endpoints ?? []).map((url) => new URL(url).origin);
  return !model?.serving.apiKeyEnv && serving.endpoints.every((url) => origins.includes(new URL(url).origin));
}

/** A probe build evaluates no model. If it calls only one server, the default key must be meant for that server. */
export async function loneServer(db: Db, team: string, roles: Named): Promise<CheckpointRow | undefined> {
  const [first, ...others] = (await findRoles(db, team, roles)).map(([, row]) => row);
  return others.every((row) => sharesKey(row, first)) ? first : undefined;
}

/** Refuses a judge or a captioner that is unknown or does not respond. `model` is the evaluated model. */
export async function requireRoles(
  db: Db,
  peers: Peers,
  settings: Named,
  caller: Caller,
  model?: Served,
): Promise<void> {
  const problems: Problem[] = [];
  for (const [field, row] of await findRoles(db, caller.team, settings)) {
    const checked = await peers["inference-gateway"].checkEndpoints(
      {
        model: row.model,
        serving: row.serving,
        weights: row.weights ?? undefined,
        withoutDefaultKey: !sharesKey(row, model),
      },
      caller,
    );
    problems.push(...checked.problems.map(({ message }) => ({ field, message })));
  }
  refuseProblems("ENDPOINT_UNUSABLE", "the other models that are called", problems);
}

/**
 * A launched server keeps its slot until the evaluation ends, so two servers of the same launcher could wait for each
 * other.
 */
export async function roleTargets(
  db: Db,
  team: string,
  settings: Named,
  model?: CheckpointRow,
  callsModel = true,
): Promise<Partial<Record<ModelRole, CallTarget>>> {
  const auxiliaries = await findRoles(db, team, settings);
  const called = [...auxiliaries, ...(model && callsModel ? [["model", model] as const] : [])];
  for (const [role, { id, weights }] of auxiliaries) {
    const rival =
      weights && called.find(([, other]) => other.id !== id && other.weights?.launcher === weights.launcher);
    if (!rival) continue;
    const message =
      `The ${role} and the ${rival[0]} both need the launcher "${weights.launcher}", and could wait for each other's ` +
      `slot for ever. Serve the ${role} at an endpoint, or through another launcher.`;
    throw new FramegaugeError("precondition", "LAUNCHER_SHARED", message);
  }
  return Object.fromEntries(
    auxiliaries.map(([role, row]) => [role, { ...toTarget(row), sharesModelKey: sharesKey(row, model) }]),
  );
}
