import type { Platform, Service } from "../../platform/service.ts";
import { offerGrpc } from "./grpc.ts";
import { guard } from "./guard.ts";
import { createHandlers } from "./handlers.ts";
import { followProgress } from "./progress.ts";
import { offerRest } from "./rest.ts";
import { type ApiTables, MIGRATIONS } from "./tables.ts";

/** The front door, and the life of an evaluation. */
export function createApi(platform: Platform): Service {
  const store = platform.store<ApiTables>();
  const handlers = guard(createHandlers(store, platform), store);
  return {
    migrations: MIGRATIONS,
    events: followProgress(store),
    offer({ http, publicGrpc }) {
      offerRest(http, handlers, platform.log);
      offerGrpc(publicGrpc, handlers);
    },
  };
}
