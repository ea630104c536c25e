import { digestOf } from "../../../core/base/digest.ts";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { json } from "../../../platform/database/database.ts";
import { type ApiCaller, mintId } from "../auth/caller.ts";
import type { ApiStore } from "../tables.ts";

/** Runs a create so that a repeat with the same key gives the first result, even if the two overlap or one crashes. */
export async function once(
  store: ApiStore,
  caller: ApiCaller,
  request: unknown,
  create: (caller: ApiCaller) => Promise<unknown>,
): Promise<unknown> {
  const { team, idempotencyKey: key } = caller;
  if (key === undefined) return create(caller);
  if (!/^[\x20-\x7e]{1,200}$/.test(key)) {
    throw new FramegaugeError("invalid", "IDEMPOTENCY_KEY_INVALID", "An idempotency key is 1 to 200 ASCII characters.");
  }
  const requestDigest = digestOf(request);
  const first = await store.db
    .insertInto("idempotencyKeys")
    .values({ team, key, requestDigest, mintedId: mintId() })
    .onConflict((conflict) => conflict.columns(["team", "key"]).doUpdateSet({ key }))
    .returningAll()
    .executeTakeFirstOrThrow();
  if (first.requestDigest !== requestDigest) {
    throw new FramegaugeError("conflict", "IDEMPOTENCY_KEY_REUSED", "This idempotency key came with another request.");
  }
  if (first.response !== null) return first.response;

  try {
    const response = await create({ ...caller, mintedId: first.mintedId });
    // A new key's secret is shown once, and never stored.
    const { secret: _secret, ...kept } = response as { secret?: string };
    await store.db
      .updateTable("idempotencyKeys")
      .set({ response: json(kept) })
      .where((row) => row.and({ team, key }))
      .execute();
    return response;
  } catch (error) {
    // A refused request has created nothing, so the corrected request may reuse its key.
    if (error instanceof FramegaugeError && (error.code === "invalid" || error.code === "not-found")) {
      const unused = store.db.deleteFrom("idempotencyKeys").where("response", "is", null);
      await unused.where((row) => row.and({ team, key })).execute();
    }
    throw error;
  }
}
