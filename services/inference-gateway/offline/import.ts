import * as z from "zod";
import { paginate } from "../../../core/base/collections.ts";
import { quote } from "../../../core/base/wording.ts";
import { ROWS_PER_INSERT } from "../../../platform/bus/store.ts";
import { anyOf } from "../../../platform/database/database.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { ImportedReplies, ImportRepliesRequest, Problem, Reply } from "../../../protos/types.ts";
import { isReusable } from "../queue/response-cache.ts";
import { usageOf } from "../queue/usage.ts";
import { errorText } from "../servers/faults.ts";
import { lenient, parseJson, someText } from "../servers/json.ts";
import { isReasoningOnly, REASONING_CHARACTERS_KEPT } from "../servers/model-server.ts";
import { ignoredSetting } from "../servers/review.ts";
import { type OfflineRun, type OfflineTools, openOfflineRun, settleBatches } from "./calls.ts";

type Line = { row: number } & ({ key: string; reply: Reply } | { kind: "failed" | "refused"; message: string });

const lineSchema = z.object({
  custom_id: z.string(),
  response: z.object({ status_code: z.number(), body: z.unknown().optional() }).nullable(),
  error: z.unknown().optional(),
});
const namedSchema = lenient(z.object({ model: someText }));

export async function importReplies(
  tools: OfflineTools,
  team: string,
  { id, lines, firstLine = 1 }: ImportRepliesRequest,
): Promise<ImportedReplies> {
  const { db } = tools.store;
  const run = await openOfflineRun(tools.store, team, id);
  const read = lines.flatMap((text, index) => (text.trim() ? [readLine(text, firstLine + index, run)] : []));
  const result: ImportedReplies = { imported: 0, repeated: 0, failed: [], refused: [], pending: 0 };
  const exported = db.selectFrom("exported").where("evaluation", "=", id);
  for (const page of paginate(read, ROWS_PER_INSERT)) {
    const keys = page.flatMap((line) => ("key" in line ? line.key : []));
    const awaited = new Set(
      (await exported.select("key").where("key", "=", anyOf(keys)).execute()).map(({ key }) => key),
    );
    const known = new Set((await tools.replies.find(keys)).keys());
    const saves: Promise<void>[] = [];
    for (const line of page) {
      if ("kind" in line) result[line.kind].push({ row: line.row, message: line.message });
      else if (known.has(line.key)) result.repeated += 1;
      else if (!awaited.has(line.key)) result.refused.push(neverExported(line.row, id));
      else {
        const { key, reply } = line;
        known.add(key);
        const usage = usageOf(team, id, reply, 0, run.serving.price);
        saves.push(tools.replies.save({ usage, keep: { key, checkpoint: run.target.checkpointId, reply } }));
      }
    }
    await Promise.all(saves);
    result.imported += saves.length;
    await tools.replies.settle([...awaited], true);
    await db
      .deleteFrom("exported")
      .where("evaluation", "=", id)
      .where("key", "=", anyOf([...known]))
      .execute();
  }
  const pending = new Set<string>();
  for await (const { keys } of settleBatches(tools, run)) for (const key of keys) pending.add(key);
  return { ...result, pending: pending.size };
}

function neverExported(row: number, id: string): Problem {
  return { row, message: `${id} has exported no such call.` };
}

function readLine(text: string, row: number, { evaluation, serving, profile, generation }: OfflineRun): Line {
  const refused = (message: string): Line => ({ row, kind: "refused", message });
  const failed = (message: string): Line => ({ row, kind: "failed", message });
  const { data } = lineSchema.safeParse(parseJson(text));
  if (!data) return refused("This is not a line of a batch's output, which is JSON with custom_id and response.");
  const [owner = "", key = ""] = data.custom_id.split(":");
  if (owner !== evaluation.id) return refused(`It belongs to ${quote(owner)}, and not to ${evaluation.id}.`);
  if (!/^[\da-f]{64}$/.test(key)) return refused(neverExported(row, evaluation.id).message);
  const { response, error } = data;
  if (error || response?.status_code !== 200) {
    const cause = error ?? response?.body ?? "It holds no response.";
    return failed(errorText(typeof cause === "string" ? cause : JSON.stringify(cause)));
  }
  // A hosted API adds a date to a model's name.
  const { model = serving.servedModel } = namedSchema.parse(response.body) ?? {};
  if (model !== serving.servedModel && !(profile.host && model.startsWith(serving.servedModel))) {
    return refused(
      `The model ${quote(model)} wrote it, and this checkpoint is served as ${quote(serving.servedModel)}.`,
    );
  }
  const reply = profile.wire.readReply(response.body, { messages: [], generation });
  if (!reply || !isReusable(reply)) return failed("It holds no completion.");
  if (isReasoningOnly(reply))
    return failed(`Its whole reply is filed as reasoning: ${profile.remedies.reasoningOnly}.`);
  if (eventBytes(reply.text) > EVENT_PAGE_BYTES) return failed("Its reply is over 400 kB.");
  const ignored = ignoredSetting(generation, reply);
  if (ignored) return failed(`${ignored.message}.`);
  return { row, key, reply: { ...reply, reasoning: reply.reasoning?.slice(-REASONING_CHARACTERS_KEPT) } };
}
