import { sql } from "kysely";
import { at, paginate } from "../../../core/base/collections.ts";
import { type PlannedTrial, parseTrialId, trialId } from "../../../core/evaluation/plan.ts";
import { restoreTexts, shareTexts } from "../../../core/evaluation/shared-texts.ts";
import { withCaptionText } from "../../../core/evaluation/two-stage.ts";
import { decode } from "../../../protos/codec.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { Answer, Call, Clip, GetTrialRequest, Manifest, Message } from "../../../protos/types.ts";
import type { BuilderStore } from "../tables.ts";

export interface Batch {
  clips: Clip[];
  calls: Call[];
  texts: string[];
}

/** Turns a group's trials into calls. A trial fails instead if one of its clips is missing (a string that says why). */
export function assemble(trials: PlannedTrial[], clips: (Clip | string)[]): { batches: Batch[]; failed: Answer[] } {
  const calls: Call[] = [];
  const failed: Answer[] = [];
  for (const { item, condition, messages } of trials) {
    const id = trialId(item, condition);
    const failure = clipsUsed(messages)
      .map((index) => at(clips, index))
      .find((clip) => typeof clip === "string");
    if (failure === undefined) calls.push({ id, messages });
    else failed.push({ id, failure });
  }
  const present = clips.map((clip) => (typeof clip === "string" ? { video: "", frames: [] } : clip));
  const shared = shareTexts(calls);
  // The other half is room for the clips, which every batch of the group carries.
  const pages = paginate(shared.calls, EVENT_PAGE_BYTES / 2, eventBytes);
  return { batches: pages.map((page) => ({ clips: present, calls: page, texts: shared.texts })), failed };
}

export function itemKeysOf({ calls }: Batch): string[] {
  return [...new Set(calls.map(({ id }) => parseTrialId(id).itemKey))];
}

/** What was last sent for a trial. */
export async function findManifest(
  store: BuilderStore,
  team: string,
  { id: evaluation, trial }: GetTrialRequest,
): Promise<Manifest | undefined> {
  const rows = await store.db
    .selectFrom("batches")
    .select("payload")
    .where((row) => row.and({ team, evaluation }))
    .where(sql<boolean>`${parseTrialId(trial).itemKey} = any(items)`)
    .orderBy("revision", "desc")
    .execute();
  for (const { payload } of rows) {
    const { calls, clips } = restoreTexts(decode("CallsRequested", payload));
    const call = calls.find(({ id }) => id === trial);
    if (call) return manifestOf(withCaptionText(call.messages, clips), clips);
  }
  return undefined;
}

/** Keeps only the clips that the messages show, in the order shown. */
function manifestOf(messages: Message[], clips: Clip[]): Manifest {
  const used = clipsUsed(messages);
  return {
    clips: used.map((index) => at(clips, index)),
    messages: messages.map(({ role, parts }) => ({
      role,
      parts: parts.map((part) => (part.clip === undefined ? part : { ...part, clip: used.indexOf(part.clip) })),
    })),
  };
}

export function clipsUsed(messages: Message[]): number[] {
  return [...new Set(messages.flatMap(({ parts }) => parts.flatMap(({ clip }) => clip ?? [])))];
}
