import { randomBytes } from "node:crypto";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Role } from "../../../protos/types.ts";

/** What the API knows about an authenticated caller. */
export interface Admission {
  team: string;
  role: Role;
  /** The machine's own user: on a server without keys, or inside their own command. */
  isLocal: boolean;
  /** Rejects once the caller has lost access. */
  confirm(): Promise<void>;
}

export interface ApiCaller extends Caller, Admission {
  idempotencyKey?: string;
  /** The id for what this call creates. It is the same each time that a call with an idempotency key is repeated. */
  mintedId?: string;
}

export function mintId(): string {
  return randomBytes(8).toString("hex");
}
