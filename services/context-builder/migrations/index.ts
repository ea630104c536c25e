import type { Migrations } from "../../../platform/database/migrate.ts";
import { datasetsAndBuilds } from "./001-datasets-and-builds.ts";
import { passages } from "./003-passages.ts";
import { holding } from "./010-holding.ts";
import { errands } from "./020-errands.ts";
import { captionerWarnings } from "./021-captioner-warnings.ts";
import { probeBuilds } from "./030-probe-builds.ts";
import { uploadQuota } from "./040-upload-quota.ts";
import { looksTaken } from "./050-looks-taken.ts";
import { stages } from "./060-stages.ts";
import { probeCaps } from "./070-probe-caps.ts";
import { restoring } from "./080-restoring.ts";

export const MIGRATIONS: Migrations = {
  "001-datasets-and-builds": datasetsAndBuilds,
  "003-passages": passages,
  "010-holding": holding,
  "020-errands": errands,
  "021-captioner-warnings": captionerWarnings,
  "030-probe-builds": probeBuilds,
  "040-upload-quota": uploadQuota,
  "050-looks-taken": looksTaken,
  "060-stages": stages,
  "070-probe-caps": probeCaps,
  "080-restoring": restoring,
};
