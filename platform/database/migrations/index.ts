import type { Migrations } from "../migrate.ts";
import { outboxAndLeases } from "./001-outbox-and-leases.ts";
import { deleted } from "./002-deleted.ts";

export const PLATFORM_MIGRATIONS: Migrations = {
  "001-outbox-and-leases": outboxAndLeases,
  "002-deleted": deleted,
};
