import type { Generated } from "kysely";
import type { Item } from "../../core/evaluation/item.ts";
import type { Store } from "../../platform/bus/store.ts";
import type { Json, NullableJson } from "../../platform/database/database.ts";
import type { Choices, Dataset, Settings, Warning } from "../../protos/types.ts";
import type { RegisteredVideo } from "./datasets/videos.ts";
import type { VideoFacts } from "./frames/inspect.ts";
import type { CaptionTables } from "./trials/caption-tables.ts";
import type { QuotaTables } from "./uploads/upload-quota.ts";

export interface BuilderTables extends QuotaTables, CaptionTables {
  /** What was found in a file when it last had this stamp. */
  inspections: { team: string; path: string; stamp: string; facts: Json<VideoFacts> };
  datasets: {
    team: string;
    id: string;
    sequence: Generated<number>;
    name: string;
    summary: Json<Dataset>;
    items: Json<Item[]>;
    videos: Json<RegisteredVideo[]>;
    passages: Json<string[]>;
    registerTime: Date;
  };
  /** How far the building of an evaluation's latest revision has come. */
  builds: {
    evaluation: string;
    sequence: Generated<number>;
    revision: number;
    /** An EvaluationRequested; null once it is built or stopped. */
    request: Uint8Array | null;
    /** Outlasts the request, so that lost frames can be extracted again. */
    source: NullableJson<BuildSource>;
    groupsDone: number;
    batchesDone: number;
    captionerWarnings: NullableJson<Warning[]>;
    /** How many of the gate's early looks, or of the plan's stages, have let the evaluation continue. */
    looksTaken: Generated<number>;
    choices: NullableJson<Choices>;
    /** While it exceeds `looksTaken`, the build waits for its next stage to be chosen. */
    stagesBuilt: Generated<number>;
  };
  /** The manifests that were sent, as CallsRequested. */
  batches: { team: string; evaluation: string; revision: number; number: number; items: string[]; payload: Uint8Array };
}

export interface BuildSource {
  dataset: string;
  settings?: Settings;
  hasTrueTimes: boolean;
}

export type BuilderStore = Store<BuilderTables>;
