import { randomBytes } from "node:crypto";
import type { Caller } from "../../platform/rpc/contract.ts";

export interface ApiCaller extends Caller {
  idempotencyKey?: string;
  /** The id for what this call creates. It is the same each time that a call with an idempotency key is repeated. */
  mintedId?: string;
}

export function mintId(): string {
  return randomBytes(8).toString("hex");
}
