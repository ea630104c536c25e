import type { Generated } from "kysely";
import type { Store } from "../../platform/bus/store.ts";
import type { Json, NullableJson } from "../../platform/database/database.ts";
import type {
  CallsRequested,
  CallTarget,
  Generation,
  Launch,
  Preflight,
  PreflightSummary,
  Reply,
  ServerIdentity,
  TrialShape,
  Warning,
} from "../../protos/types.ts";
import type { Order } from "./launch/launcher.ts";
import type { PendingCleanupTable } from "./queue/deletion.ts";

export interface Terms {
  largestTrial: TrialShape;
  generation: Generation;
  skipPreflight: boolean;
  serves?: string;
  /** The checkpoint has no price, and its cap is meant for another that has one. No cap holds its calls back. */
  isFree?: boolean;
  /** Auxiliary calls that may use the evaluated model's default key. */
  sharesModelKey?: boolean;
}

export interface PreflightResult {
  server: ServerIdentity;
  preflights: Preflight[];
  /** Every replica accepts media options. */
  sendsMediaOptions?: boolean;
  /** For the report. */
  warnings: Warning[];
  summary?: PreflightSummary;
}

export interface UsageRow {
  team: string;
  evaluation: string;
  calls: number;
  callsWithoutCounts: number;
  promptTokens: number;
  cachedTokens: number;
  completionTokens: number;
  seconds: number;
  longestSeconds: number;
  cost: number | null;
}

export interface GatewayTables {
  /** Where each checkpoint is served now, and what its servers first said that they serve. */
  targets: { checkpoint: string; version: number; target: Json<CallTarget>; identity: NullableJson<ServerIdentity> };
  /** The latest revision of each evaluation that the gateway has heard of. */
  evaluations: {
    id: string;
    team: string;
    revision: number;
    stopped: boolean;
    /** Null until the evaluation's request has come. Its calls wait for that. */
    terms: NullableJson<Terms>;
    /** Null until this revision has passed its preflight. */
    preflightResult: NullableJson<PreflightResult>;
    spendingCap: number | null;
    capVersion: Generated<number>;
    /** Evaluations with the same name here share their cap. */
    capSharedAs: string | null;
    paused: Generated<boolean>;
    /** Null until the context-builder has sent all the batches of this revision. */
    batchCount: number | null;
    /** Both come with `terms`. */
    checkpoint: string | null;
    requestTime: Generated<Date>;
  };
  /** Checkpoints whose weights are complete, and that wait for a launcher's slot or hold one. */
  launches: {
    checkpoint: string;
    team: string;
    launcher: string;
    launch: Json<Launch>;
    queueTime: Date;
    /** Set when it takes a slot, before anything is started. The row goes only once the server has ended. */
    launched: NullableJson<Order>;
    stopTime: Date | null;
  };
  usage: UsageRow;
  pendingCleanups: PendingCleanupTable;
  batches: {
    evaluation: string;
    revision: number;
    number: number;
    checkpoint: string;
    /** A CallsRequested; null once it is answered or dropped. The row stays, so that duplicates are recognised. */
    payload: Uint8Array | null;
  };
  /** The calls of an offline checkpoint that have been exported and have no reply yet. Only these may be imported. */
  exported: { evaluation: string; key: string };
  /** Calls that a revision has given up on, by their reply's key. Another revision tries them again. */
  failures: { evaluation: string; revision: number; key: string; failure: Json<string> };
  replies: {
    key: string;
    team: string;
    checkpoint: string;
    reply: Json<Reply>;
    /** False until its server has said, after the reply, that it still serves the checkpoint. */
    verified: boolean;
    createTime: Generated<Date>;
  };
  /** A few of a checkpoint's calls, each as a batch of one, which can be asked again. */
  samples: { key: string; checkpoint: string; evaluation: string; batch: Json<CallsRequested> };
}

export type GatewayStore = Store<GatewayTables>;
