import type { Generated } from "kysely";
import type { Caption } from "../../../core/evaluation/two-stage.ts";
import type { NullableJson } from "../../../platform/database/database.ts";

export interface CaptionTables {
  /** The revisions whose judge has passed its check. */
  passedJudges: { evaluation: string; revision: number };
  captions: {
    evaluation: string;
    hash: string;
    /** The latest revision that requested this caption. */
    revision: number;
    /** Null until the captioner has answered. */
    caption: NullableJson<Caption>;
    failed: Generated<boolean>;
    /** Replies that held no caption. */
    emptyReplies: Generated<number>;
  };
}
