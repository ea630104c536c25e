import type { ColumnType, Generated } from "kysely";
import type { Store } from "../../platform/bus/store.ts";
import type { Json } from "../../platform/database/database.ts";
import type { Answer, Comparison, FlippedItem, Judgement, Outcome, PlannedItem, Report } from "../../protos/types.ts";
import type { GradingColumns } from "./outcomes/grading-tables.ts";
import type { ScoringState } from "./outcomes/scoring-state.ts";

export interface ScorerTables {
  /** `due` is true while the latest revision waits for its report, or for the choice of its next stage. */
  evaluations: { id: string; team: string; scoringState: Json<ScoringState>; due: boolean };
  items: { evaluation: string; key: string; item: Json<PlannedItem> };
  trials: GradingColumns & {
    evaluation: string;
    itemKey: string;
    condition: string;
    answer: Json<Omit<Answer, "id">>;
    /** These are null while the answer waits for its item's page of the plan. `sequence` is the trial's number. */
    sequence: number | null;
    outcome: Outcome | null;
    score: number | null;
    choice: string | null;
  };
  reports: {
    team: string;
    evaluation: string;
    revision: number;
    report: Json<Report>;
    model: string;
    suiteEntry: string;
    step: number | null;
    checkpointTime: string;
    /** True for a stopped evaluation, which is left out of its model's history. */
    partial: boolean;
    createTime: Generated<Date>;
  };
  comparisons: {
    team: string;
    id: string;
    sequence: Generated<number>;
    baseline: string | null;
    candidate: string;
    /** Without its flipped items, which lists do not read. */
    comparison: Json<Comparison>;
    flipped: Json<FlippedItem[]>;
    createTime: Generated<Date>;
  };
  /** What api decided of an evaluation, for the gauges. `revision` is the verdict's. */
  verdicts: {
    evaluation: string;
    revision: number;
    reportRevision: number;
    checkpoint: string;
    judgements: Json<Judgement[]>;
    baselineComparison: string | null;
    decideTime: ColumnType<Date, string>;
  };
}

export type ScorerStore = Store<ScorerTables>;
