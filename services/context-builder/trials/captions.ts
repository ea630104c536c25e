// The first stage of a two-stage model. The gateway caches each reply, so later evaluations reuse the captions.
import { sql } from "kysely";
import { at, groupBy, paginate } from "../../../core/base/collections.ts";
import { auxiliaryOf, parseAuxiliaryId } from "../../../core/evaluation/model-roles.ts";
import type { TrialGroup } from "../../../core/evaluation/plan.ts";
import { type Caption, readCaption } from "../../../core/evaluation/two-stage.ts";
import { auxiliaryGeneration } from "../../../core/scoring/open-ended/judge.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import { anyOf, json } from "../../../platform/database/database.ts";
import type { Call, CallsAnswered, CallTarget, Clip, Frame, FrameSize, Warning } from "../../../protos/types.ts";
import type { GetClip } from "../frames/context-clips.ts";
import type { BuilderStore } from "../tables.ts";
import { type RunningBuild, waitFor } from "./auxiliary-calls.ts";

/** Small, since the gateway reports a failure only at the end of its batch. */
const FRAMES_PER_BATCH = 16;

/** Asks for captions as fast as frames are extracted, so that the captioner never waits for the model. */
export class CaptionSupply {
  readonly #build: RunningBuild;
  readonly #asking: Promise<void>;
  #fault: { error: unknown } | undefined;

  /** `beforeGroup` may hold a group back, by its index. */
  constructor(
    build: RunningBuild,
    groups: TrialGroup[],
    clipOf: GetClip,
    beforeGroup: (index: number) => Promise<void>,
  ) {
    this.#build = build;
    this.#asking = this.#askAll(groups, clipOf, beforeGroup).catch((error: unknown) => {
      this.#fault = { error };
    });
  }

  /** Each clip with its captions, or a message that says why it is not available. */
  async add(clips: (Clip | string)[]): Promise<(Clip | string)[]> {
    const captions = new Map<string, Caption>();
    const missing = new Set(
      clips.flatMap((clip) => (typeof clip === "string" ? [] : clip.frames.map(({ hash }) => hash))),
    );
    await waitFor(this.#build, async () => {
      if (this.#fault) throw this.#fault.error;
      for (const { hash, caption } of await this.#find([...missing])) {
        captions.set(hash, caption);
        missing.delete(hash);
      }
      return missing.size === 0 || undefined;
    });
    return clips.map((clip) => (typeof clip === "string" ? clip : withCaptions(clip, captions)));
  }

  /** What the captioner's preflight found, and a sign of dropped images that needs no preflight. */
  async warnings(): Promise<Warning[]> {
    await this.#asking;
    const { store, request } = this.#build;
    const { frames, texts } = await store.db
      .selectFrom("captions")
      .select([
        sql<number>`count(*)::integer`.as("frames"),
        sql<number>`count(distinct caption::text)::integer`.as("texts"),
      ])
      .where((row) => row.and({ evaluation: request.evaluation.id, failed: false }))
      .where("caption", "is not", null)
      .executeTakeFirstOrThrow();
    const message = `The captioner gave all ${frames} frames one caption. Check with \`framegauge doctor\` that it sees images.`;
    const { captionerWarnings } = await store.db
      .selectFrom("builds")
      .select("captionerWarnings")
      .where("evaluation", "=", request.evaluation.id)
      .executeTakeFirstOrThrow();
    return [
      ...(captionerWarnings ?? []).map((found) => ({ ...found, message: `The captioner: ${found.message}` })),
      ...(frames > 1 && texts === 1 ? [{ reason: "CAPTIONS_ALIKE", message }] : []),
    ];
  }

  async #find(hashes: string[]): Promise<{ hash: string; caption: Caption }[]> {
    const { id, revision } = this.#build.request.evaluation;
    const rows = await this.#build.store.db
      .selectFrom("captions")
      .select(["hash", "caption"])
      .where("evaluation", "=", id)
      .where("hash", "=", anyOf(hashes))
      // A caption that failed in an earlier revision is about to be requested again.
      .where((row) => row.or([row("failed", "=", false), row("revision", "=", revision)]))
      .execute();
    return rows.flatMap(({ hash, caption }) => (caption ? [{ hash, caption }] : []));
  }

  async #askAll(groups: TrialGroup[], clipOf: GetClip, beforeGroup: (index: number) => Promise<void>): Promise<void> {
    const { store, request, signal, commit } = this.#build;
    const { id: evaluation, revision } = request.evaluation;
    // A batch has at least one frame, so counting frames gives numbers that no batch used before a crash.
    let { number } = await store.db
      .selectFrom("captions")
      .select(sql<number>`count(*)::integer`.as("number"))
      .where((row) => row.and({ evaluation, revision }))
      .executeTakeFirstOrThrow();
    const seen = new Map<string, Frame>();
    for (const { wanted, index } of groups.flatMap(({ clips }, index) => clips.map((wanted) => ({ wanted, index })))) {
      await beforeGroup(index);
      signal.throwIfAborted();
      const clip = await clipOf(wanted);
      if (typeof clip === "string") continue;
      const unseen = clip.frames.filter((frame) => !seen.has(frame.hash) && seen.set(frame.hash, frame));
      for (const frames of paginate(unseen, FRAMES_PER_BATCH)) {
        await commit(async (db, publish) => {
          const due = await db
            .insertInto("captions")
            .values(frames.map(({ hash }) => ({ evaluation, hash, revision })))
            .onConflict((conflict) =>
              conflict
                .columns(["evaluation", "hash"])
                .doUpdateSet({ revision, caption: null, failed: false })
                .where("captions.revision", "<", revision)
                .where(sql<boolean>`(captions.failed or captions.caption is null)`),
            )
            .returning(["hash", "emptyReplies"])
            .execute();
          for (const [attempt, alike] of groupBy(due, ({ emptyReplies }) => emptyReplies)) {
            const clips = alike.map(({ hash }) => ({ video: clip.video, frames: [seen.get(hash) as Frame] }));
            this.#ask(publish, number++, clips, attempt, wanted);
          }
        });
      }
    }
  }

  /** Each of the clips is one frame. */
  #ask(publish: Publish, number: number, clips: Clip[], attempt: number, { width, height }: FrameSize): void {
    const { evaluation, captioner, settings, skipPreflight } = this.#build.request;
    const calls = clips.map(
      ({ frames }, clip): Call => ({
        id: at(frames, 0).hash,
        messages: [{ role: "user", parts: [{ clip }, { text: settings.captionPrompt }] }],
      }),
    );
    const shape = { clips: 1, frames: 1, textCharacters: settings.captionPrompt?.length ?? 0, frameSizesVary: true };
    publish("calls.requested", {
      evaluation: auxiliaryOf(evaluation, "captioner"),
      number,
      target: captioner as CallTarget,
      recipient: "context-builder",
      generation: auxiliaryGeneration(settings.captionMaxTokens as number, attempt),
      clips,
      calls,
      texts: [],
      preflight: skipPreflight ? undefined : { ...shape, frameWidth: width, frameHeight: height },
    });
  }
}

function withCaptions({ video, frames }: Clip, captions: Map<string, Caption>): Clip | string {
  const described: Frame[] = [];
  for (const frame of frames) {
    const caption = captions.get(frame.hash) as Caption;
    if ("failure" in caption) return `video "${video}", frame ${frame.index}: ${caption.failure}`;
    described.push({ ...frame, caption: caption.text });
  }
  return { video, frames: described };
}

export async function recordCaptions(
  store: BuilderStore,
  { evaluation, answers, warnings }: CallsAnswered,
): Promise<void> {
  const { owner, role } = parseAuxiliaryId(evaluation.id);
  if (role !== "captioner") return;
  await store.transaction(async (db) => {
    // This comes first, since a build locks this row before it locks the rows of its captions.
    await db
      .updateTable("builds")
      .set({ captionerWarnings: json(warnings) })
      .where((row) => row.and({ evaluation: owner, revision: evaluation.revision }))
      .execute();
    for (const { id: hash, ...answer } of answers) {
      const caption = readCaption(answer);
      const failed = "failure" in caption;
      await db
        .updateTable("captions")
        .set((row) => ({
          caption: json(caption),
          failed,
          emptyReplies: row("emptyReplies", "+", failed && answer.reply ? 1 : 0),
        }))
        .where((row) => row.and({ evaluation: owner, hash, revision: evaluation.revision }))
        .where("caption", "is", null)
        .execute();
    }
  });
}
