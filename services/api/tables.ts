import type { Generated, Selectable } from "kysely";
import type { Store } from "../../platform/bus/store.ts";
import type { Json, NullableJson } from "../../platform/database/database.ts";
import type {
  CreateWebhookRequest,
  Dataset,
  EntryReport,
  EvaluationState,
  Failure,
  OutcomeCounts,
  Role,
  Serving,
  Settings,
  Suite,
  TrialShape,
  Verdict,
  WebhookAttempt,
  WebhookData,
  WebhookDeliveryState,
  Weights,
} from "../../protos/types.ts";
import type { Look, LookTables } from "./evaluations/interim-plan.ts";
import type { SweepTable } from "./sweeps/table.ts";

/** For each service, its latest report of what blocks an evaluation. */
export type Waits = Record<string, { waitingFor?: string; unixMilliseconds: number }>;

interface Listed {
  team: string;
  sequence: Generated<number>;
  createTime: Generated<Date>;
}

export interface ApiTables extends LookTables {
  teams: { name: string };
  keys: Listed & { id: string; role: Role; name: string | null; hash: string; revokeTime: Date | null };
  /** One row, which all replicas share. */
  pageSecret: { secret: string };
  models: Listed & { name: string };
  checkpoints: Listed & {
    id: string;
    model: string;
    name: string;
    step: number | null;
    labels: Json<Record<string, string>>;
    serving: Json<Serving>;
    servingVersion: number;
    weights: NullableJson<Weights>;
    fingerprint: string | null;
    parent: string | null;
    /** Its suite kept only the latest checkpoint when it was posted. */
    givesWay: boolean;
  };
  suites: { team: string; model: string; suite: Json<Suite> };
  verdicts: {
    id: string;
    team: string;
    model: string;
    checkpoint: string;
    /** The suite as it was when the checkpoint was posted. */
    suite: Json<Suite>;
    /** True while it waits for a first or a new decision. */
    pending: boolean;
    /** A reference's evaluation that had not ended at the last check. */
    awaits: string | null;
    decided: NullableJson<Verdict>;
  };
  evaluations: Listed & {
    id: string;
    model: string;
    checkpoint: string;
    dataset: string;
    datasetFacts: Json<Pick<Dataset, "name" | "digest" | "warnings">>;
    /** The id that its checkpoint's replies were stored under. */
    checkpointId: string;
    settings: Json<Settings>;
    /** A hash of the dataset's content and the settings: evaluations that share it can be compared. */
    experiment: string;
    suiteEntry: string;
    /** What its endpoints served when it was accepted. */
    serves: NullableJson<string>;
    /** The verdict that it was started for. */
    verdict: string | null;
    look: NullableJson<Look>;
    largestTrial: Json<TrialShape>;
    spendingCap: number | null;
    capVersion: Generated<number>;
    /** The id of the sweep whose runs share this cap. */
    capSharedAs: string | null;
    /** The version of the cap at which the gateway has paused this revision. */
    pausedAtCap: number | null;
    state: EvaluationState;
    revision: number;
    trials: number;
    outcomes: Json<OutcomeCounts>;
    waits: Json<Waits>;
    failure: NullableJson<Failure>;
    /** Every trial of this revision has left the context-builder. */
    built: Generated<boolean>;
    reportReady: boolean;
    endTime: Date | null;
  };
  sweeps: SweepTable;
  webhooks: Listed & {
    id: string;
    model: string | null;
    events: Json<string[]>;
    receiver: Json<Pick<CreateWebhookRequest, "url" | "urlEnv" | "secretEnv">>;
    deleteTime: Date | null;
  };
  deliveries: Omit<Listed, "team"> & {
    id: string;
    webhook: string;
    event: string;
    news: Json<Omit<WebhookData, "metrics" | "calibration">>;
    /** Where its metrics are to come from. */
    reports: Json<EntryReport[]>;
    /** Null until its first attempt. */
    body: string | null;
    state: Generated<WebhookDeliveryState>;
    attempts: Json<WebhookAttempt[]>;
    nextAttemptTime: Generated<Date>;
  };
  idempotencyKeys: {
    team: string;
    key: string;
    requestDigest: string;
    mintedId: string;
    response: NullableJson<unknown>;
    createTime: Generated<Date>;
  };
}

export type EvaluationRow = Selectable<ApiTables["evaluations"]>;
export type ApiStore = Store<ApiTables>;
