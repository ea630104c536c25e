import type { Generated } from "kysely";
import type { NullableJson } from "../../../platform/database/database.ts";
import type { Answer } from "../../../protos/types.ts";

/** What an open-ended trial needs between its reply and its outcome. */
export interface GradingColumns {
  /** Its reply is yet to be scored, or sent to the judge. */
  queued: Generated<boolean>;
  /** The judge's reply, and why it gave no score. */
  judgement: NullableJson<Omit<Answer, "id">>;
  /** Replies of a judge that held no grade. */
  unreadGrades: Generated<number>;
}
