import { setImmediate } from "node:timers/promises";
import type { Plan, TrialGroup } from "../../../core/evaluation/plan.ts";
import { holdsTrial, trialNumber } from "../../../core/evaluation/trial-set.ts";
import { generationOf } from "../../../core/protocols/common/settings.ts";
import { planEvaluation } from "../../../core/protocols/plan.ts";
import { withAnySignal } from "../../../platform/base/waiting.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import { json } from "../../../platform/database/database.ts";
import type { Job, Worker } from "../../../platform/jobs/dispatcher.ts";
import { publishFault, publishWaiting } from "../../../platform/jobs/faults.ts";
import { ffmpegVersion } from "../../../platform/media/ffmpeg.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import { decode } from "../../../protos/codec.ts";
import type { CallsRequested, Choices, EvaluationRequested, TrialSet } from "../../../protos/types.ts";
import { loadDataset } from "../datasets/datasets.ts";
import type { BuilderStore } from "../tables.ts";
import { awaitJudge, type RunningBuild } from "./auxiliary-calls.ts";
import { assemble } from "./batches.ts";
import { fitCaptions } from "./captioned-batches.ts";
import { CaptionSupply } from "./captions.ts";
import { type BuildTools, supplyClips } from "./clips.ts";
import { type Commit, GroupWriter } from "./group-writer.ts";
import { awaitRelease, holdAt, holdBack } from "./interim-wait.ts";
import { withMp4s } from "./mp4-delivery.ts";
import { publishPlan } from "./planned-items.ts";

const SERVICE = "context-builder";
const BUILDS_AT_ONCE = 32;

interface Build {
  request: EvaluationRequested;
  groupsDone: number;
  batchesDone: number;
  choices: Choices | null;
}

/** Turns requested evaluations into batches of calls, one group of trials at a time. */
export function buildWorker(tools: BuildTools, { worksOn, log }: Platform): Worker {
  const { store } = tools;
  return {
    name: "build",
    capacity: BUILDS_AT_ONCE,
    async pending() {
      const open = store.db
        .selectFrom("builds")
        .select("evaluation")
        .where("request", "is not", null)
        .whereRef("stagesBuilt", "<=", "looksTaken");
      return (await open.orderBy("sequence").execute()).map(({ evaluation }) => evaluation).filter(worksOn);
    },
    async run(job) {
      const build = await loadBuild(store, job.id);
      if (!build) return;
      const ended = new AbortController();
      try {
        await withAnySignal([job.draining, ended.signal], (signal) =>
          runBuild(tools, build, job, signal).finally(() => ended.abort()),
        );
        log.info({ evaluation: job.id }, "built the trials");
      } catch (error) {
        if (!(error instanceof BuildSuperseded)) throw error;
      }
    },
    async onFault(id, error, fatal) {
      const build = await loadBuild(store, id);
      if (!build) return;
      await store.transaction(async (_db, publish) =>
        publishFault(publish, SERVICE, build.request.evaluation, error, fatal),
      );
    },
  };
}

/** The revision was stopped, or a later one was requested. */
class BuildSuperseded extends Error {}

async function loadBuild(store: BuilderStore, evaluation: string): Promise<Build | undefined> {
  const row = await store.db.selectFrom("builds").selectAll().where("evaluation", "=", evaluation).executeTakeFirst();
  return row?.request ? { ...row, request: decode("EvaluationRequested", row.request) } : undefined;
}

async function runBuild(tools: BuildTools, build: Build, job: Job, signal: AbortSignal): Promise<void> {
  const { store, mp4s } = tools;
  const { evaluation, dataset, target, answered, largestTrial } = build.request;
  const { team, id, revision } = evaluation;
  const { planInput, videos } = await loadDataset(store, team, dataset);
  // Each step takes long on a large dataset, so requests are answered between them.
  await setImmediate();
  const { plan, settings } = planEvaluation(
    { ...planInput, choices: build.choices ?? undefined },
    build.request.settings,
  );
  const settled = { ...plan, groups: plan.groups.slice(0, plan.stage?.settledGroups) };
  const { groups, firstHeld } = holdBack(
    plan,
    answered ? withoutAnswered(settled, answered) : settled.groups,
    build.request,
  );

  const commit: Commit = (progress, work) =>
    store.transaction(async (db, publish) => {
      const current = db.updateTable("builds").set(progress).where("request", "is not", null);
      const { numUpdatedRows } = await current
        .where((row) => row.and({ evaluation: id, revision }))
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) throw new BuildSuperseded();
      await work(db, publish);
    }, job.lease);

  const hasTrueTimes = largestTrial.spacing !== undefined;
  await commit({ source: json({ dataset, settings: build.request.settings, hasTrueTimes }) }, (_db, publish) => {
    if (build.groupsDone === 0 || plan.stage) publishPlan(publish, evaluation, plan, planInput);
    publishWaiting(
      publish,
      SERVICE,
      evaluation,
      build.groupsDone === 0 ? `the first frames to be ${settings.captioner ? "captioned" : "extracted"}` : undefined,
    );
  });

  const { supply, clipOf } = supplyClips(
    tools,
    { planInput, videos },
    groups.flatMap(({ clips }) => clips),
    { team, signal },
  );
  const shared = {
    evaluation,
    target,
    recipient: "scorer",
    generation: generationOf(settings),
  } as const;

  let { groupsDone, batchesDone } = build;
  const running: RunningBuild = {
    ...build,
    store,
    signal,
    notifier: job.notifier,
    timing: job.timing,
    commit: (work) => commit({ revision }, work),
  };
  await awaitJudge(running);
  const hold = holdAt(firstHeld, (looks) => awaitRelease(store, evaluation, looks, signal, job.timing));
  const captions =
    settings.captioner &&
    new CaptionSupply(running, groups.slice(groupsDone), clipOf, (index) => hold(build.groupsDone + index));
  const writer = new GroupWriter(evaluation, commit);
  for (const group of groups.slice(groupsDone)) {
    if (firstHeld.includes(groupsDone)) await writer.flush().then(() => hold(groupsDone));
    signal.throwIfAborted();
    const clips = await Promise.all(group.clips.map(clipOf));
    const assembled = captions
      ? fitCaptions(assemble(group.trials, await captions.add(clips)))
      : assemble(group.trials, clips);
    const { batches, failed } =
      settings.delivery === "mp4"
        ? await withMp4s(assembled, (content) => mp4s(team, content, signal), hasTrueTimes)
        : assembled;
    const events = batches.map((batch): CallsRequested => ({ ...shared, ...batch, number: batchesDone++ }));
    const announce = groupsDone === 0 ? (publish: Publish) => publishWaiting(publish, SERVICE, evaluation) : undefined;
    await writer.add({ progress: { groupsDone: ++groupsDone, batchesDone }, events, failed, announce });
  }
  await writer.flush();
  if (plan.stage?.settledGroups !== undefined) {
    return commit({ stagesBuilt: plan.stage.number + 1 }, (_db, publish) =>
      publishWaiting(publish, SERVICE, evaluation),
    );
  }

  const warnings = [...(plan.warnings ?? []), ...(await supply.warnings()), ...((await captions?.warnings()) ?? [])];
  const built = { evaluation, warnings, batches: batchesDone, versions: { ffmpeg: await ffmpegVersion() } };
  await commit({ request: null }, (_db, publish) => publish("evaluation.built", built));
}

function withoutAnswered({ items, conditions, groups }: Plan, answered: TrialSet): TrialGroup[] {
  const numbers = new Map(items.map(({ id }, number) => [id, number]));
  return groups
    .map(({ clips, trials }) => ({
      clips,
      trials: trials.filter(
        ({ item, condition }) => !holdsTrial(answered, trialNumber(numbers.get(item) as number, condition, conditions)),
      ),
    }))
    .filter(({ trials }) => trials.length > 0);
}
