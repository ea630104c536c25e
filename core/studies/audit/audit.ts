// All the audits of one budget run. The same results and seed give the same audit, in any order of rows.
import type { Audit, ClipMeasure, Warning } from "../../../protos/types.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { counted, subjectOf } from "../../base/wording.ts";
import { type BudgetInput, withoutUndefined } from "../../protocols/budget/analysis/analysis.ts";
import { arrangeGrid, gridValidity } from "../../protocols/budget/table.ts";
import { countVideos, namesOf } from "./by-video.ts";
import { chooseCases } from "./cases.ts";
import { type Curve, checkCurve, curveOf } from "./curve-check.ts";
import { itemFeatures } from "./features.ts";
import { replicate } from "./replication.ts";
import { riskFactors } from "./risk-factors.ts";
import { learnSelectors } from "./selector.ts";

export interface AuditInput {
  run: BudgetInput;
  /** Another run of the same grid. */
  against?: BudgetInput;
  /** The curves of the model's other runs. */
  curves?: Curve[];
  /** Results files have none. */
  clips?: ClipMeasure[];
  seed?: number;
}

export function audit({ run, against, curves = [], clips = [], seed = 0 }: AuditInput): Audit {
  const { grid } = arrangeGrid(run);
  if (grid.rows.length === 0 || grid.levels.length < 2) {
    const lack = grid.rows.length === 0 ? "no item with a reply under the whole grid" : "only one cost in its grid";
    const name = run.provenance.evaluation ?? subjectOf(run.provenance);
    throw new FramegaugeError("precondition", "NOTHING_TO_AUDIT", `${name} has ${lack}, so there is nothing to audit.`);
  }
  const replication = against && replicate(run, against);
  const features = itemFeatures(grid.rows, clips);
  const leftOut = new Set(run.items ?? run.results.map(({ item }) => item)).size - grid.rows.length;
  const warnings: (Warning | false)[] = [
    leftOut > 0 && {
      reason: "ITEMS_LEFT_OUT",
      message: `${counted(leftOut, "item lacks", "items lack")} a reply under some condition, and the audit goes without.`,
    },
    gridValidity(grid).uninformative && {
      reason: "UNINFORMATIVE",
      message: "The model is at chance, or gives too few answers, so its confusion is luck. See its report.",
    },
    replication?.fresh === false && {
      reason: "REPLIES_SHARED",
      message:
        "Where both runs sent the same request, as under `text`, they share one stored reply and must agree. " +
        "`--rerun`, or a run under another `--replicate`, asks each again.",
    },
  ];
  return withoutUndefined({
    provenance: run.provenance,
    seed,
    items: grid.rows.length,
    videos: countVideos(grid.rows),
    conditions: namesOf(grid),
    curve: checkCurve(grid, curves),
    replication,
    risk: riskFactors(grid, features, seed),
    selectors: learnSelectors(grid, features.features, seed),
    cases: chooseCases(grid, seed),
    warnings: warnings.filter((warning) => warning !== false),
  });
}

/** A separate step, so that the other runs' results never have to be in memory together. */
export function curveOfRun(run: BudgetInput): Curve {
  return curveOf(run.provenance.evaluation ?? subjectOf(run.provenance), arrangeGrid(run).grid);
}
