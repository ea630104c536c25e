// API keys. A secret is random and long, so a fast hash keeps it as safe as a slow one would.
import { randomBytes } from "node:crypto";
import type { Kysely, Selectable } from "kysely";
import { sha256 } from "../../../core/base/digest.ts";
import { FramegaugeError, notFound } from "../../../core/base/errors.ts";
import { checkName, checkTeamName } from "../../../core/base/names.ts";
import { NOW } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type { CreateKeyRequest, Key, ListKeysRequest, ListKeysResponse } from "../../../protos/types.ts";
import type { ApiTables } from "../tables.ts";
import { mintId } from "./caller.ts";

type Db = Kysely<ApiTables>;

/** Only the operator may leave the team out, to reach the keys of all teams. */
interface Scope {
  team?: string;
}

const SECRET_BYTES = 32;

export async function createKey(db: Db, team: string, request: CreateKeyRequest, minted = mintId()): Promise<Key> {
  const secret = `fg_${randomBytes(SECRET_BYTES).toString("hex")}`;
  const id = `key-${minted}`;
  await storeKey(db, team, request, id, secret);
  const row = await db.selectFrom("keys").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
  // A repeated call finds the key that the first call created, but that key's secret was never stored.
  return { ...toKey(row), secret: row.hash === sha256(secret) ? secret : undefined };
}

/** Stores the operator's admin keys. An existing key is left unchanged, so a revoked key stays revoked. */
export async function bootstrapKeys(db: Db, keys: { team: string; value: string }[]): Promise<void> {
  for (const [index, { team, value }] of keys.entries()) {
    await storeKey(db, team, { role: "admin", name: "bootstrap" }, `key-${mintId()}`, value);
    if ((await findKey(db, value))?.team === team) continue;
    const message = `Key ${index + 1} of FRAMEGAUGE_BOOTSTRAP_KEYS belongs to another team already.`;
    throw new FramegaugeError("invalid", "CONFIG_INVALID", message);
  }
}

async function storeKey(db: Db, team: string, request: CreateKeyRequest, id: string, secret: string): Promise<void> {
  const name = request.name === undefined ? null : checkName("key", request.name);
  await db
    .insertInto("teams")
    .values({ name: checkTeamName(team) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await db
    .insertInto("keys")
    .values({ id, team, role: request.role, name, hash: sha256(secret) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function findKey(db: Db, secret: string): Promise<Key | undefined> {
  const row = await db.selectFrom("keys").selectAll().where("hash", "=", sha256(secret)).executeTakeFirst();
  return row && toKey(row);
}

/** Revoked keys count: they are never deleted, so that revoking the last one does not open the server. */
export async function hasKeys(db: Db): Promise<boolean> {
  return (await db.selectFrom("keys").select("id").limit(1).executeTakeFirst()) !== undefined;
}

export async function listKeys(db: Db, { team }: Scope, request: ListKeysRequest): Promise<ListKeysResponse> {
  const query = db
    .selectFrom("keys")
    .selectAll()
    .where((row) => row.and({ team }));
  const { rows, nextPageToken } = await readPage(query, request, "desc");
  return { keys: rows.map(toKey), nextPageToken };
}

export async function revokeKey(db: Db, { team }: Scope, id: string): Promise<Key> {
  const row = await db
    .updateTable("keys")
    .set((key) => ({ revokeTime: key.fn.coalesce("revokeTime", NOW) }))
    .where((key) => key.and({ team, id }))
    .returningAll()
    .executeTakeFirst();
  if (!row) throw notFound("key", id);
  return toKey(row);
}

function toKey({ id, team, role, name, createTime, revokeTime }: Selectable<ApiTables["keys"]>): Key {
  return {
    id,
    team,
    role,
    name: name ?? undefined,
    createTime: createTime.toISOString(),
    revokeTime: revokeTime?.toISOString(),
  };
}
