import { FramegaugeError } from "../../../core/base/errors.ts";
import { parseOrRefuse } from "../../../core/base/parse.ts";
import { refuseDeepNesting, requestSchema } from "../../../core/base/requests.ts";
import type { PageRequest } from "../../../platform/database/pages.ts";
import type { AnyMethod } from "../../../platform/rpc/contract.ts";
import { type ApiMethod, operations } from "../../../protos/routes.ts";
import type { CreateCheckpointRequest, UploadChunk } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import type { TeamLimits } from "../auth/team-limits.ts";
import { dueSuite } from "../suites/posting.ts";
import type { ApiStore } from "../tables.ts";
import type { Handlers } from "./handlers.ts";
import { once } from "./idempotency.ts";
import { PageTokens } from "./page-tokens.ts";

const STARTS_EVALUATIONS: ApiMethod[] = [
  "createEvaluation",
  "createSweep",
  "retryEvaluation",
  "rescoreEvaluation",
  "rerunEvaluation",
  "explainEvaluation",
];

/** Wraps the handlers in the logic that all methods share, so that REST and gRPC behave the same. */
export function guard(handlers: Handlers, store: ApiStore, limits: TeamLimits): Handlers {
  const tokens = new PageTokens(store.db);
  const guarded = operations().map(({ method, request: type, creates, takes, returns }) => {
    const handler = handlers[method] as AnyMethod<ApiCaller>;
    const run: AnyMethod<ApiCaller> = (given, caller) => {
      if (takes === "file") {
        const close = limits.openStream(caller.team, caller.signal);
        const chunks = endingAdmitted(given as AsyncIterable<UploadChunk>, caller);
        return Promise.resolve(handler(chunks, caller)).finally(close);
      }
      refuseDeepNesting(given);
      const request = parseOrRefuse(requestSchema(type), given, "REQUEST_INVALID", "the request");
      if (returns !== "json") {
        const close = limits.openStream(caller.team, caller.signal);
        return whileAdmitted(handler(request, caller) as AsyncIterable<unknown>, caller, close);
      }
      if ("pageToken" in type.fields) return sealedPage(tokens, handler, request as PageRequest, caller);
      const handle = async (minting: ApiCaller): Promise<unknown> => {
        if (await startsEvaluations(store, caller.team, method, request))
          await limits.requireRoomInQueue(store.db, caller.team);
        return handler(request, minting);
      };
      return creates ? once(store, caller, [method, request], handle) : handle(caller);
    };
    return [method, run];
  });
  return Object.fromEntries(guarded);
}

/** A checkpoint that starts no suite may be posted even if the queue is full, since moving it may empty the queue. */
async function startsEvaluations(
  { db }: ApiStore,
  team: string,
  method: ApiMethod,
  request: unknown,
): Promise<boolean> {
  if (method !== "createCheckpoint") return STARTS_EVALUATIONS.includes(method);
  return (await dueSuite(db, team, request as CreateCheckpointRequest)) !== undefined;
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
async function* whileAdmitted(
  responses: AsyncIterable<unknown>,
  caller: ApiCaller,
  onEnd: () => void,
): AsyncIterable<unknown> {
  try {
    for await (const response of responses) {
      await caller.confirm();
      yield response;
    }
  } finally {
    onEnd();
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
