import { FramegaugeError } from "../../core/errors.ts";
import { requestSchema } from "../../core/requests.ts";
import { parseOrRefuse } from "../../core/settings.ts";
import type { PageRequest } from "../../platform/database/pages.ts";
import type { AnyMethod } from "../../platform/rpc/contract.ts";
import { operations } from "../../protos/routes.ts";
import type { UploadChunk } from "../../protos/types.ts";
import type { ApiCaller } from "./caller.ts";
import type { Handlers } from "./handlers.ts";
import { once } from "./idempotency.ts";
import { PageTokens } from "./page-tokens.ts";
import type { ApiStore } from "./tables.ts";

/** Puts what every method shares in front of the handlers, so that REST and gRPC cannot differ in it. */
export function guard(handlers: Handlers, store: ApiStore): Handlers {
  const tokens = new PageTokens(store.db);
  const guarded = operations().map(({ method, request: type, creates, takes, returns }) => {
    const handler = handlers[method] as AnyMethod<ApiCaller>;
    const run: AnyMethod<ApiCaller> = (given, caller) => {
      if (takes === "file") return handler(endingAdmitted(given as AsyncIterable<UploadChunk>, caller), caller);
      const request = parseOrRefuse(requestSchema(type), given, "REQUEST_INVALID", "the request");
      if (returns !== "json") return whileAdmitted(handler(request, caller) as AsyncIterable<unknown>, caller);
      if ("pageToken" in type.fields) return sealedPage(tokens, handler, request as PageRequest, caller);
      if (!creates) return handler(request, caller);
      return once(store, caller, [method, request], async (minting) => handler(request, minting));
    };
    return [method, run];
  });
  return Object.fromEntries(guarded);
}

async function sealedPage(
  tokens: PageTokens,
  list: AnyMethod<ApiCaller>,
  request: PageRequest,
  caller: ApiCaller,
): Promise<unknown> {
  const pageToken = request.pageToken && (await tokens.open(caller.team, request.pageToken));
  const { nextPageToken, ...page } = (await list({ ...request, pageToken }, caller)) as { nextPageToken?: string };
  return nextPageToken ? { ...page, nextPageToken: await tokens.seal(caller.team, nextPageToken) } : page;
}

/** A stream can outlive its key. */
async function* whileAdmitted(responses: AsyncIterable<unknown>, caller: ApiCaller): AsyncIterable<unknown> {
  for await (const response of responses) {
    await caller.confirm();
    yield response;
  }
}

/**
 * An upload whose key was revoked on the way is not stored. Its last bytes wait for the check, because a gRPC peer
 * can take a cancelled stream for a finished one.
 */
async function* endingAdmitted(chunks: AsyncIterable<UploadChunk>, caller: ApiCaller): AsyncIterable<UploadChunk> {
  let held: UploadChunk | undefined;
  try {
    for await (const chunk of chunks) {
      if (held && chunk.data.length === 0) continue;
      if (held) yield held;
      held = chunk;
    }
  } catch {
    throw new FramegaugeError("invalid", "UPLOAD_INTERRUPTED", "The upload broke off. Nothing was stored.");
  }
  await caller.confirm();
  if (held) yield held;
}
