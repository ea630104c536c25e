import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { paginate } from "../../../core/base/collections.ts";
import { chooseClips, type MeasuredClip } from "../../../core/studies/probes/building/clips.ts";
import type { Tally } from "../../../core/studies/probes/building/funnel.ts";
import { writeQuestions } from "../../../core/studies/probes/building/questions.ts";
import { withAnySignal } from "../../../platform/base/waiting.ts";
import { ROWS_PER_INSERT } from "../../../platform/bus/store.ts";
import { json } from "../../../platform/database/database.ts";
import type { Job, Worker } from "../../../platform/jobs/dispatcher.ts";
import { publishFault, publishWaiting } from "../../../platform/jobs/faults.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { EvaluationRevision, ProbeStepCount } from "../../../protos/types.ts";
import { type BuildRow, endBuild, findBuild, videosOf } from "./builds.ts";
import { ask, type RunningProbeBuild } from "./calls.ts";
import { saveCandidates } from "./candidates.ts";
import { type FootageTools, measureVideo } from "./footage.ts";
import type { ProbeStore } from "./tables.ts";

const SERVICE = "context-builder";
const BUILDS_AT_ONCE = 8;

/** The build was cancelled, the calls of a model role failed, or a later revision has begun. */
class BuildEnded extends Error {}

/** Runs each build from its first step. What was measured or answered before is read, and not done again. */
export function probeWorker(store: ProbeStore, tools: FootageTools, { worksOn, log }: Platform): Worker {
  const running = store.db.selectFrom("probeBuilds").select(["team", "id", "revision"]).where("state", "=", "running");
  const decodes = pLimit(availableParallelism());

  async function measureAll(build: RunningProbeBuild, owner: EvaluationRevision): Promise<MeasuredClip[]> {
    const { db, row, signal, commit } = build;
    const videos = await videosOf(db, row.id);
    const known = await db.selectFrom("probeFootage").select(["video", "clips"]).where("build", "=", row.id).execute();
    const measured = new Map(known.map(({ video, clips }) => [video, clips]));
    // Each video takes its own turn, so that a large build does not keep a small one waiting.
    const own = pLimit(availableParallelism());
    const missing = videos.filter(({ name }) => !measured.has(name));
    await own
      .map(missing, async (video) => {
        const clips = await decodes(() => measureVideo(tools, video, row.settings, { team: row.team, signal }));
        measured.set(video.name, clips);
        await commit(async (db, publish) => {
          publishWaiting(publish, SERVICE, owner, `videos to be cut (${measured.size} of ${videos.length} done)`);
          if (clips.some(({ failure }) => failure)) return;
          await db
            .insertInto("probeFootage")
            .values({ build: row.id, video: video.name, clips: json(clips) })
            .execute();
        });
      })
      .finally(() => own.clearQueue());
    await commit((_db, publish) => publishWaiting(publish, SERVICE, owner));
    return videos.flatMap(({ name }) => measured.get(name) ?? []);
  }

  async function runBuild(owner: EvaluationRevision, job: Job, signal: AbortSignal): Promise<void> {
    const row = { ...(await findBuild(store.db, owner.team, owner.id)), ...owner };
    const commit: RunningProbeBuild["commit"] = (work) =>
      store.transaction(async (db, publish) => {
        const current = db
          .selectFrom("probeBuilds")
          .select("id")
          .where((build) => build.and({ ...owner, state: "running" }));
        if (!(await current.forUpdate().executeTakeFirst())) throw new BuildEnded();
        await work(db, publish);
      }, job.lease);
    const build = { db: store.db, row, signal, notifier: job.notifier, timing: job.timing, commit };
    const { settings } = row;
    const tally = tallyOf(row, commit);
    const clips = await chooseClips(await measureAll(build, owner), settings, tally);
    const { questions, warnings } = await writeQuestions(clips, {
      settings,
      tally,
      ask: (...asked) => ask(build, ...asked),
    });
    await commit(async (db, publish) => {
      await saveCandidates(db, row, questions);
      await db
        .updateTable("probeBuilds")
        .set({ warnings: json(warnings) })
        .where("id", "=", row.id)
        .execute();
      await endBuild(db, publish, owner, "completed");
    });
  }

  return {
    name: "probes",
    capacity: BUILDS_AT_ONCE,
    pending: async () => (await running.orderBy("sequence").execute()).map(({ id }) => id).filter(worksOn),
    async run(job) {
      const owner = await running.where("id", "=", job.id).executeTakeFirst();
      if (!owner) return;
      const ended = new AbortController();
      try {
        await withAnySignal([job.draining, ended.signal], (signal) =>
          runBuild(owner, job, signal).finally(() => ended.abort()),
        );
        log.info({ build: job.id }, "built the probes");
      } catch (error) {
        if (!(error instanceof BuildEnded)) throw error;
      }
    },
    async onFault(id, error, fatal) {
      const owner = await running.where("id", "=", id).executeTakeFirst();
      if (owner) await store.transaction(async (_db, publish) => publishFault(publish, SERVICE, owner, error, fatal));
    },
  };
}

function tallyOf({ id: build }: BuildRow, commit: RunningProbeBuild["commit"]): Tally {
  const steps: ProbeStepCount[] = [];
  return (count, drops) =>
    commit(async (db) => {
      const { step } = count;
      steps.push(count);
      await db
        .updateTable("probeBuilds")
        .set({ steps: json(steps) })
        .where("id", "=", build)
        .execute();
      await db
        .deleteFrom("probeDrops")
        .where((row) => row.and({ build, step }))
        .execute();
      for (const page of paginate(drops, ROWS_PER_INSERT)) {
        await db
          .insertInto("probeDrops")
          .values(page.map((drop) => ({ build, step, loss: json(drop) })))
          .execute();
      }
    });
}
