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
    /** Increases each time an ended build is resumed. */
    revision: number;
    state: EvaluationState;
    failure: NullableJson<Failure>;
    settings: Json<BuildSettings>;
    crew: Json<ProbeCrew>;
    videos: Json<RegisteredVideo[]>;
    videoCount: number;
    steps: Json<ProbeStepCount[]>;
    /** Keyed by model role, or by service. */
    waits: Json<Record<string, { waitingFor?: string; unixMilliseconds: number }>>;
    warnings: Json<Warning[]>;
    /** Grows each time the build is asked for, which may be with another spending cap. */
    capVersion: Generated<number>;
    /** How many batches of calls it has sent. */
    batches: Generated<number>;
    createTime: Generated<Date>;
  };
  /** The videos that have been cut and measured. */
  probeFootage: { build: string; video: string; clips: Json<MeasuredClip[]> };
  probeCalls: {
    build: string;
    /** A hash of the model role and the prompt. */
    id: string;
    /** The latest revision that requested this call. */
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
