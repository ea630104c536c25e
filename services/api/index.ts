import type { Platform, Service } from "../../platform/runtime/service.ts";
import { Access, type AccessOptions } from "./auth/access.ts";
import type { TeamLimits } from "./auth/team-limits.ts";
import { lookWorker } from "./early-stop/interim-worker.ts";
import { Watches } from "./evaluations/watch.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { followProgress } from "./progress.ts";
import { verdictWorker } from "./suites/deciding.ts";
import type { ApiTables } from "./tables.ts";
import { offerGrpc } from "./transport/grpc.ts";
import { guard } from "./transport/guard.ts";
import { createHandlers } from "./transport/handlers.ts";
import { offerRest } from "./transport/rest.ts";
import { offerWebApp } from "./transport/web-app.ts";
import { type WebhookOptions, webhookWorker } from "./webhooks/sending.ts";

/** Serves the public API and manages the lifecycle of evaluations. */
export function createApi(
  platform: Platform,
  options: AccessOptions,
  webhooks: WebhookOptions,
  limits: TeamLimits,
): Service {
  const store = platform.store<ApiTables>();
  const access = new Access(store.db, options, limits);
  const watches = new Watches(platform);
  const handlers = guard(createHandlers(store, platform, webhooks, watches), store, limits);
  return {
    migrations: MIGRATIONS,
    worksWithoutBus: true,
    start: () => access.start(),
    events: followProgress(store, watches),
    workers: [verdictWorker(store, platform), lookWorker(store, platform), webhookWorker(store, platform, webhooks)],
    offer({ http, publicGrpc }) {
      offerRest(http, handlers, access, platform.log);
      offerWebApp(http);
      offerGrpc(publicGrpc, handlers, access);
    },
  };
}
