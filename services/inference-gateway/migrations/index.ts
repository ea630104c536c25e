import type { Migrations } from "../../../platform/database/migrate.ts";
import { queueAndReplies } from "./001-queue-and-replies.ts";
import { leftovers } from "./050-leftovers.ts";
import { verifiedReplies } from "./060-verified-replies.ts";
import { plainNames } from "./070-plain-names.ts";
import { offlineAndSharedCaps } from "./080-offline-and-shared-caps.ts";

export const MIGRATIONS: Migrations = {
  "001-queue-and-replies": queueAndReplies,
  "050-leftovers": leftovers,
  "060-verified-replies": verifiedReplies,
  "070-plain-names": plainNames,
  "080-offline-and-shared-caps": offlineAndSharedCaps,
};
