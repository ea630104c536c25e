import type { Generated, Kysely } from "kysely";
import type { MeasuredClip } from "../../../core/studies/probes/building/clips.ts";
import type { Wording, Written } from "../../../core/studies/probes/building/review.ts";
import type { BuildSettings } from "../../../core/studies/probes/building/settings.ts";
import type { Store } from "../../../platform/bus/store.ts";
import type { Json, NullableJson } from "../../../platform/database/database.ts";
import type {
  Answer,
  EvaluationState,
  Failure,
  ProbeCrew,
  ProbeDecision,
  ProbeDrop,
  ProbeStep,
  ProbeStepCount,
  Warning,
} from "../../../protos/types.ts";
import type { RegisteredVideo } from "../datasets/videos.ts";

export interface ProbeTables {
  probeBuilds: {
    id: string;
    sequence: Generated<number>;
    team: string;
    name: string;
    /** Grows each time that it is taken up again after it has ended. */
    revision: number;
    state: EvaluationState;
    failure: NullableJson<Failure>;
    settings: Json<BuildSettings>;
    crew: Json<ProbeCrew>;
    videos: Json<RegisteredVideo[]>;
    videoCount: number;
    steps: Json<ProbeStepCount[]>;
    /** By errand, or by service. */
    waits: Json<Record<string, { waitingFor?: string; unixMilliseconds: number }>>;
    warnings: Json<Warning[]>;
    /** How many batches of calls it has sent. */
    batches: Generated<number>;
    createTime: Generated<Date>;
  };
  /** The videos that have been cut and measured. */
  probeFootage: { build: string; video: string; clips: Json<MeasuredClip[]> };
  probeCalls: {
    build: string;
    /** A hash of the errand and the prompt. */
    id: string;
    /** The one that last asked. */
    revision: number;
    /** Earlier replies that could not be read. */
    attempt: number;
    answer: NullableJson<Answer>;
  };
  probeDrops: { build: string; sequence: Generated<number>; step: ProbeStep; loss: Json<ProbeDrop> };
  probeCandidates: {
    build: string;
    id: string;
    sequence: Generated<number>;
    written: Json<Written>;
    decision: ProbeDecision;
    wording: NullableJson<Wording>;
  };
}

export type ProbeStore = Store<ProbeTables>;
export type ProbeDb = Kysely<ProbeTables>;

const OF_A_BUILD = "build text not null references probe_builds on delete cascade";

export const PROBE_MIGRATION = [
  `create table probe_builds (
    id text primary key,
    sequence bigint generated always as identity,
    team text not null,
    name text not null,
    revision integer not null,
    state text not null,
    failure json,
    settings json not null,
    crew json not null,
    videos json not null,
    video_count integer not null,
    steps json not null,
    waits json not null,
    warnings json not null,
    batches integer not null default 0,
    create_time timestamptz not null default now()
  )`,
  "create index on probe_builds (sequence) where state = 'running'",
  `create table probe_footage (${OF_A_BUILD}, video text, clips json not null, primary key (build, video))`,
  `create table probe_calls (
    ${OF_A_BUILD},
    id text,
    revision integer not null,
    attempt integer not null,
    answer json,
    primary key (build, id)
  )`,
  "create index on probe_calls (build, revision) where answer is null",
  `create table probe_drops (
    ${OF_A_BUILD},
    sequence bigint generated always as identity,
    step text not null,
    loss json not null,
    primary key (build, sequence)
  )`,
  `create table probe_candidates (
    ${OF_A_BUILD},
    id text,
    sequence bigint generated always as identity,
    written json not null,
    decision text not null,
    wording json,
    primary key (build, id)
  )`,
];
