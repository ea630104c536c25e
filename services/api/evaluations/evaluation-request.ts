import { looksInAll } from "../../../core/comparison/gate/interim.ts";
import { withoutFrames } from "../../../core/evaluation/two-stage.ts";
import { VERSION } from "../../../platform/base/version.ts";
import type { EvaluationRequested } from "../../../protos/types.ts";
import { type CheckpointRow, toTarget } from "../models/checkpoints.ts";
import type { EvaluationRow } from "../tables.ts";
import { capOf } from "./spending.ts";

export function requestFor(row: EvaluationRow, checkpoint: CheckpointRow, skipPreflight = false): EvaluationRequested {
  const { team, id, revision, model, dataset, datasetFacts, settings } = row;
  const { mayFail = true, mayPass = false } = row.look ?? {};
  return {
    evaluation: { team, id, revision },
    dataset,
    settings,
    target: toTarget(checkpoint),
    largestTrial: settings.captioner ? withoutFrames(row.largestTrial) : row.largestTrial,
    skipPreflight,
    serves: row.serves ?? undefined,
    cap: capOf(row),
    awaitsLook: row.look !== null && !row.look.judgements,
    passEarly: mayPass,
    warnings: datasetFacts.warnings,
    provenance: {
      evaluation: id,
      model,
      checkpoint: checkpoint.name,
      dataset: datasetFacts.name,
      datasetDigest: datasetFacts.digest,
      settings,
      files: [],
      versions: { framegauge: VERSION },
      calibration: false,
      gateLooks: row.look && mayFail ? looksInAll(mayPass) : undefined,
      passLooks: mayPass ? looksInAll(mayPass) : undefined,
    },
    lineage: {
      model,
      suiteEntry: row.suiteEntry,
      step: checkpoint.step ?? undefined,
      checkpointTime: checkpoint.createTime.toISOString(),
    },
  };
}
