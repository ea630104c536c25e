import type * as z from "zod";
import type {
  BoardRow,
  Choices,
  Estimate,
  GateRule,
  Obstacle,
  Protocol as ProtocolName,
  Provenance,
  Recipe,
  Report,
  Settings,
  TrialShape,
  Warning,
} from "../../../protos/types.ts";
import type { Cell } from "../../base/output-table.ts";
import type { Item } from "../../evaluation/item.ts";
import type { Plan, PlanInput } from "../../evaluation/plan.ts";
import type { TaskTotal, TrialResult } from "../../evaluation/results.ts";
import type { Tally } from "../../evaluation/tally.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import type { GaugeDefinition } from "./gauges.ts";
import type { Columns } from "./score-table.ts";
import type { CommonSettings } from "./settings.ts";

export type { ProtocolName };

/** A way to ask each item under several conditions, and to read the table of outcomes. All of it is pure. */
export interface Protocol<Own extends CommonSettings> {
  name: ProtocolName;
  settings: {
    /** The protocol's own settings, in addition to the common ones. */
    fields: z.ZodRawShape;
    defaults: Record<"multipleChoice" | "openEnded", { prompt: string; maxTokens: number }>;
    /** Refuses fields that conflict, and gives each experiment one canonical form. */
    normalise?(settings: Own): Own;
    /** Fields in which the two sides of a comparison may differ. */
    uncompared?: string[];
  };
  conditions: ConditionRules;
  plan(input: PlanInput, settings: Own, items: Item[]): Plan;
  /** What it adds to the counts of trials and frames. `shapes` has one entry for each trial. */
  estimate?(
    plan: Plan,
    settings: Own,
    shapes: TrialShape[],
  ): Pick<Estimate, "detectableDip"> & Pick<TrialShape, "grid">;
  /** For a plan in stages: what the next one asks. The provenance holds the choices so far. */
  choose?(input: TrialsInput): Choices;
  analyse(input: TrialsInput): Analysis;
  /** For files that kept only the counts of each task. */
  analyseTotals?(input: TotalsInput): Analysis;
  /** Why a report, or one of its tasks, says nothing about the model. `reportOn(task)` analyses that task alone. */
  validity(reportOn: (task?: string) => Report, task?: string): Obstacle | undefined;
  /** Which of these conditions a comparison reads, in order. */
  columns(conditions: string[], results: TrialResult[]): Pick<Columns, "conditions" | "averaged" | "isPooled">;
  /** For metrics that need more than each item's scores. The extra values come after the scores. */
  scores?(items: TrialResult[][]): ItemScores[];
  /** Every default gate also has a part for each task. */
  defaultGate(columns: Columns): { main: GateRule[]; parts?: GateRule[]; blocker?: Warning };
  /** The value of each main check of the default gate, by which the best checkpoint is found. */
  mainAccuracies(report: Report): number[];
  /** What a row of the leaderboard holds beside its metrics. */
  leaderboardFacts?(report: Report): Partial<BoardRow[ProtocolName]>;
  /** In addition to the gauges of its metrics. */
  gauges?: GaugeDefinition<Report>[];
  /** The items that `--export-subset` writes as a dataset, each represented by one of its trials. */
  subset(input: TrialsInput): SubsetItem[];
}

export interface SubsetItem extends TrialResult {
  /** Further cells of its row. */
  cells?: Record<string, Cell>;
}

export interface ConditionRules {
  /** What conditions are called in messages, such as "budgets". */
  plural: string;
  /** Completes "Use …". */
  examples: string;
  /** A condition as reports spell it, or undefined if it does not belong to this protocol. */
  spell(text: string): string | undefined;
  /** The planned conditions, as far as the settings alone determine them. */
  planned(settings: Settings): string[];
  /** Where the probe stands under a condition, from 1. */
  position?(condition: string): number | undefined;
  /** Whether a condition means the same under both settings. Default: yes. */
  isComparable?(condition: string, baseline?: Settings, candidate?: Settings): boolean;
  /** Files with duplicate trials are accepted, because this protocol's report can show the duplicates. */
  allowsRepeats?: boolean;
  /** In this protocol's files, an item may have a different right letter under each condition. */
  allowsShuffledOptions?: boolean;
}

interface Input {
  provenance: Provenance;
  warnings: Warning[];
  /** What was planned, so that trials that never came count as missing. Default: what the rows name. */
  conditions?: string[];
  /** The ids of the planned items. Default: what the rows name. */
  items?: string[];
  stoppedEarly?: boolean;
}

export interface TrialsInput extends Input {
  kind: "trials";
  results: TrialResult[];
  /** Where the frames came from, and what measured the scores, in a file's own words. */
  source?: string;
  metric?: string;
  /** One for each row that repeated a trial, and is not among the results. */
  duplicates?: Pick<TrialResult, "item" | "condition">[];
  /** The benchmark that another tool ran. An evaluation has its recipe in its settings. */
  recipe?: Recipe;
  /** The accuracy, in points, that a recommendation may give up. */
  maxLoss?: number;
}

export interface TotalsInput extends Input {
  kind: "totals";
  totals: TaskTotal[];
}

export type ReportInput = TrialsInput | TotalsInput;

export interface Analysis {
  /** The protocol's own fields of the report. */
  sections: Partial<Report>;
  tally: Tally;
  /** What was found and what to do about it, as the body of a sentence. */
  finding: string;
  warnings: Warning[];
  /** It has p-values or intervals, which are wrong if the clips are unknown. */
  usesClips: boolean;
}
