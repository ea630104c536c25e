// What `import … from "framegauge"` gives.
import type { Api } from "./methods.ts";
import { connectApi } from "./rest.ts";

export { type ErrorCode, FramegaugeError } from "../core/base/errors.ts";
export type * from "../protos/public-types.ts";
export type { CallOptions, Input } from "./methods.ts";

export interface ClientOptions {
  /** Such as http://127.0.0.1:7400. */
  server: string;
  /** The team's API key, if the server has keys. */
  key?: string;
  /** Ends every call that has no signal of its own. */
  signal?: AbortSignal;
}

export interface Client extends Api {
  /** Ends every open call and connection. */
  close(): Promise<void>;
}

export function createClient({ server, key, signal }: ClientOptions): Client {
  const { api, close } = connectApi(server, signal, key);
  return { ...api, close };
}
