import type { Migrations } from "../../../platform/database/migrate.ts";
import { modelsAndEvaluations } from "./001-models-and-evaluations.ts";
import { keys } from "./002-keys.ts";
import { pageSecret } from "./003-page-secret.ts";
import { webhooks } from "./004-webhooks.ts";
import { looks } from "./010-looks.ts";
import { sweeps } from "./040-sweeps.ts";
import { sharedCaps } from "./050-shared-caps.ts";

export const MIGRATIONS: Migrations = {
  "001-models-and-evaluations": modelsAndEvaluations,
  "002-keys": keys,
  "003-page-secret": pageSecret,
  "004-webhooks": webhooks,
  "010-looks": looks,
  "040-sweeps": sweeps,
  "050-shared-caps": sharedCaps,
};
