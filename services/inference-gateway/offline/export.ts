import { at } from "../../../core/base/collections.ts";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { fileChunks } from "../../../platform/rpc/files.ts";
import type { FileChunk } from "../../../protos/types.ts";
import { requestBody } from "../servers/connect.ts";
import type { EncodedFrames } from "../servers/frame-cache.ts";
import { writeJson } from "../servers/json.ts";
import { loadRequest } from "../servers/requests.ts";
import { chatWire } from "../servers/wires/chat.ts";
import { type OfflineTools, openOfflineRun, settleBatches } from "./calls.ts";

const JSON_LINES = "application/x-ndjson";

/** A line for each call that has no reply, in the order that warms a prefix cache. One line is in memory at a time. */
export async function* exportRequests(
  tools: OfflineTools & { frames: EncodedFrames },
  team: string,
  id: string,
): AsyncIterable<FileChunk> {
  const run = await openOfflineRun(tools.store, team, id);
  const { profile, serving, assumed } = run;
  if (profile.wire !== chatWire) {
    const message = `${profile.title} does not take OpenAI's batch format. Name another --profile.`;
    throw new FramegaugeError("precondition", "PROFILE_UNSUPPORTED", message);
  }
  yield* fileChunks(JSON_LINES, new Uint8Array());
  const written = new Set<string>();
  for await (const { batch, keys } of settleBatches(tools, run)) {
    await tools.store.db
      .insertInto("exported")
      .values([...new Set(keys)].map((key) => ({ evaluation: id, key })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    for (const [index, call] of batch.calls.entries()) {
      const key = at(keys, index);
      if (written.has(key)) continue;
      written.add(key);
      const body = requestBody(profile, await loadRequest(batch, call, assumed, tools.frames), serving.servedModel);
      const line = { custom_id: `${id}:${key}`, method: "POST", url: "/v1/chat/completions", body };
      yield* fileChunks(JSON_LINES, Buffer.concat([...writeJson(line), Buffer.from("\n")]));
    }
  }
}
