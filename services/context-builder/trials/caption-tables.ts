import type { Generated } from "kysely";
import type { Caption } from "../../../core/evaluation/two-stage.ts";
import type { NullableJson } from "../../../platform/database/database.ts";

export interface ErrandTables {
  /** The revisions whose judge has passed its check. */
  passedJudges: { evaluation: string; revision: number };
  captions: {
    evaluation: string;
    hash: string;
    /** The one that last asked for it. */
    revision: number;
    /** Null until the captioner has answered. */
    caption: NullableJson<Caption>;
    failed: Generated<boolean>;
    /** Replies that held no caption. */
    emptyReplies: Generated<number>;
  };
}

export const ERRAND_MIGRATION = [
  "create table passed_judges (evaluation text, revision integer, primary key (evaluation, revision))",
  `create table captions (
    evaluation text,
    hash text,
    revision integer not null,
    caption json,
    failed boolean not null default false,
    empty_replies integer not null default 0,
    primary key (evaluation, hash)
  )`,
];

export const CAPTIONER_WARNINGS_MIGRATION = ["alter table builds add captioner_warnings json"];
