// The lifecycle of a probe build.

import { type Selectable, sql } from "kysely";
import { digestOf } from "../../../core/base/digest.ts";
import { FramegaugeError, notFound } from "../../../core/base/errors.ts";
import { sum } from "../../../core/statistics/summary.ts";
import { probeBuildId, STEPS } from "../../../core/studies/probes/building/funnel.ts";
import type { BuildSettings } from "../../../core/studies/probes/building/settings.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import { json } from "../../../platform/database/database.ts";
import { type PageRequest, readPage } from "../../../platform/database/pages.ts";
import type {
  Deletion,
  EvaluationRevision,
  EvaluationState,
  Failure,
  ListProbeBuildsResponse,
  ProbeBuild,
  ProbeCrew,
  ProbeDecision,
} from "../../../protos/types.ts";
import type { RegisteredVideo } from "../datasets/videos.ts";
import type { ProbeDb, ProbeStore, ProbeTables } from "./tables.ts";

/** All columns except the videos, of which there may be thousands. */
const COLUMNS = [
  "id",
  "sequence",
  "team",
  "name",
  "revision",
  "state",
  "failure",
  "settings",
  "crew",
  "videoCount",
  "steps",
  "waits",
  "warnings",
  "createTime",
] as const;

export type BuildRow = Pick<Selectable<ProbeTables["probeBuilds"]>, (typeof COLUMNS)[number]>;

export interface BuildOrder {
  name: string;
  settings: BuildSettings;
  crew: ProbeCrew;
  videos: RegisteredVideo[];
  spendingCap?: number;
}

/** The id is derived from the content, so the same request finds its build again and resumes any unfinished work. */
export async function startBuild(
  store: ProbeStore,
  team: string,
  { name, settings, crew, videos, spendingCap }: BuildOrder,
  isDeleted: (id: string) => Promise<boolean>,
): Promise<string> {
  const weights = [crew.captioner, crew.writer, crew.checker].map(({ target }) => target.checkpointId);
  let id = probeBuildId(
    digestOf([team, name, settings, weights, videos.map((video) => [video.name, video.facts.digest])]),
  );
  while (await isDeleted(id)) id = probeBuildId(digestOf([id]));
  const places = { crew: json(crew), videos: json(videos) };
  const fresh = { state: "running", failure: null, steps: json([]), waits: json({}), warnings: json([]) } as const;
  await store.transaction(async (db, publish) => {
    const { state, steps, revision, capVersion } = await db
      .insertInto("probeBuilds")
      .values({
        id,
        team,
        name,
        revision: 1,
        settings: json(settings),
        videoCount: videos.length,
        capVersion: 1,
        ...places,
        ...fresh,
      })
      .onConflict((conflict) =>
        conflict.column("id").doUpdateSet({ ...places, capVersion: sql`probe_builds.cap_version + 1` }),
      )
      .returning(["state", "steps", "revision", "capVersion"])
      .executeTakeFirstOrThrow();
    if (state === "completed" && steps.every(({ faults }) => faults === 0)) return;
    const evaluation = { team, id, revision: state === "running" ? revision : revision + 1 };
    publish("evaluation.capped", { evaluation, cap: { amount: spendingCap, version: capVersion } });
    if (state === "running") return;
    await db
      .updateTable("probeBuilds")
      .set({ ...fresh, revision: revision + 1 })
      .where("id", "=", id)
      .execute();
    await db.deleteFrom("probeDrops").where("build", "=", id).execute();
  });
  return id;
}

/** Also ends the build's auxiliary calls. Returns false if this revision is not running. */
export async function endBuild(
  db: ProbeDb,
  publish: Publish,
  build: EvaluationRevision,
  state: Exclude<EvaluationState, "running">,
  failure?: Failure,
): Promise<boolean> {
  const ended = await db
    .updateTable("probeBuilds")
    .set({ state, failure: failure ? json(failure) : null })
    .where((row) => row.and({ ...build, state: "running" }))
    .returning("id")
    .executeTakeFirst();
  if (ended) publish("errands.ended", { evaluation: build });
  return ended !== undefined;
}

export async function cancelBuild(store: ProbeStore, team: string, id: string): Promise<void> {
  await store.transaction(async (db, publish) => {
    const { revision, state } = await findBuild(db, team, id, true);
    if (state === "running") await endBuild(db, publish, { team, id, revision }, "cancelled");
    else if (state !== "cancelled")
      throw new FramegaugeError("precondition", "BUILD_ENDED", `${id} has ${state}, so it cannot be cancelled.`);
  });
}

export async function findBuild(db: ProbeDb, team: string, id: string, lock = false): Promise<BuildRow> {
  const query = db
    .selectFrom("probeBuilds")
    .select(COLUMNS)
    .where((row) => row.and({ team, id }));
  const row = await (lock ? query.forUpdate() : query).executeTakeFirst();
  if (!row) throw notFound("build", id);
  return row;
}

export async function videosOf(db: ProbeDb, id: string): Promise<RegisteredVideo[]> {
  return (await db.selectFrom("probeBuilds").select("videos").where("id", "=", id).executeTakeFirstOrThrow()).videos;
}

export async function listBuilds(db: ProbeDb, team: string, request: PageRequest): Promise<ListProbeBuildsResponse> {
  const { rows, nextPageToken } = await readPage(
    db.selectFrom("probeBuilds").select(COLUMNS).where("team", "=", team),
    request,
    "desc",
  );
  const builds: ProbeBuild[] = [];
  for (const row of rows) builds.push(await presentBuild(db, row));
  return { builds, nextPageToken };
}

export async function presentBuild(db: ProbeDb, row: BuildRow): Promise<ProbeBuild> {
  const { id, name, state, settings, crew, steps, warnings } = row;
  const calls = await db
    .selectFrom("probeCalls")
    .select([sql<number>`count(*)::integer`.as("calls"), sql<number>`count(answer)::integer`.as("callsDone")])
    .where("build", "=", id)
    .executeTakeFirstOrThrow();
  const decisions = await db
    .selectFrom("probeCandidates")
    .select(["decision", sql<number>`count(*)::integer`.as("count")])
    .where("build", "=", id)
    .groupBy("decision")
    .execute();
  const decided = (wanted: ProbeDecision): number => decisions.find(({ decision }) => decision === wanted)?.count ?? 0;
  const waitingFor = Object.values(row.waits)
    .flatMap((wait) => wait.waitingFor ?? [])
    .join("; ");
  return {
    id,
    name,
    state,
    ...(state === "running" && { step: STEPS[steps.length], waitingFor: waitingFor || undefined }),
    failure: row.failure ?? undefined,
    captioner: crew.captioner.name,
    writer: crew.writer.name,
    checker: crew.checker.name,
    settings,
    videos: row.videoCount,
    ...calls,
    steps,
    candidates: sum(decisions.map(({ count }) => count)),
    accepted: decided("accept"),
    edited: decided("edit"),
    rejected: decided("reject"),
    warnings,
    createTime: row.createTime.toISOString(),
  };
}

/** The other services know a build as an evaluation. */
export function deleteProbeBuild(store: ProbeStore, team: string, id: string): Promise<Deletion> {
  return store.transaction(async (db, publish) => {
    const { state, revision } = await findBuild(db, team, id, true);
    if (state === "running")
      throw new FramegaugeError("precondition", "BUILD_IN_USE", `${id} is running. Cancel it first.`);
    await db.deleteFrom("probeBuilds").where("id", "=", id).execute();
    publish("evaluation.deleted", { evaluation: { team, id, revision } });
    return { models: [], checkpoints: [], datasets: [], sweeps: [], evaluations: [], probeBuilds: [id] };
  });
}
