import { setMaxListeners } from "node:events";
import { Readable } from "node:stream";
import type { RateLimitOptions } from "../core/base/retry.ts";
import { type ApiMethod, operations } from "../protos/routes.ts";
import type { UploadChunk } from "../protos/types.ts";
import { httpSender } from "./http.ts";
import type { Api, CallOptions } from "./methods.ts";
import { Transport } from "./transport.ts";

/** The public API over REST. The signal ends every call that has none of its own. */
export function connectApi(
  server: string,
  signal?: AbortSignal,
  key?: string,
  onWait?: RateLimitOptions["onWait"],
): { api: Api; close(): Promise<void> } {
  if (signal) setMaxListeners(0, signal);
  const { send, close } = httpSender(server);
  const transport = new Transport({ server, key, send, onWait });

  /** The first chunk's other fields fill the path. */
  async function upload(method: ApiMethod, chunks: AsyncIterable<UploadChunk>, options: CallOptions): Promise<unknown> {
    const iterator = chunks[Symbol.asyncIterator]();
    const { value: first } = await iterator.next();
    async function* data(): AsyncIterable<Uint8Array> {
      yield first.data;
      for await (const chunk of { [Symbol.asyncIterator]: () => iterator }) yield chunk.data;
    }
    const bytes = Readable.from(data(), { objectMode: false });
    return transport.json(method, first, { ...options, bytes, length: first.bytes }).finally(() => bytes.destroy());
  }

  const methods = operations().map(({ method, takes, returns }) => [
    method,
    (message: object, given?: CallOptions) => {
      const options = { ...given, signal: given?.signal ?? signal };
      if (takes === "file") return upload(method, message as AsyncIterable<UploadChunk>, options);
      return transport[returns](method, message, options);
    },
  ]);
  return { api: Object.fromEntries(methods), close };
}
