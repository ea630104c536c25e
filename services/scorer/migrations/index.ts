import type { Migrations } from "../../../platform/database/migrate.ts";
import { outcomesAndReports } from "./001-outcomes-and-reports.ts";
import { comparisons } from "./002-comparisons.ts";
import { verdicts } from "./003-verdicts.ts";
import { grading } from "./020-grading.ts";
import { scoringState } from "./030-scoring-state.ts";

export const MIGRATIONS: Migrations = {
  "001-outcomes-and-reports": outcomesAndReports,
  "002-comparisons": comparisons,
  "003-verdicts": verdicts,
  "020-grading": grading,
  "030-scoring-state": scoringState,
};
