// Decides who may call what, for both REST and gRPC.
import type { IncomingHttpHeaders } from "node:http";
import type { Kysely } from "kysely";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { isLoopback } from "../../../core/base/network/loopback.ts";
import { DEFAULT_TEAM } from "../../../platform/config/service-names.ts";
import { refuseOtherSites } from "../../../platform/http/other-sites.ts";
import { bearerToken, bears } from "../../../platform/rpc/internal.ts";
import { type ApiMethod, ROLES, ROUTES } from "../../../protos/routes.ts";
import type { Role } from "../../../protos/types.ts";
import type { ApiTables } from "../tables.ts";
import type { Admission } from "./caller.ts";
import { bootstrapKeys, findKey, hasKeys } from "./keys.ts";
import type { TeamLimits } from "./team-limits.ts";

export interface AccessOptions {
  /** Where the public API listens. */
  host: string;
  bootstrapKeys: { team: string; value: string }[];
  /** Set when the server runs inside one user's command. Only this secret is then accepted, as the default team. */
  ownerKey?: string;
}

export interface Credentials {
  authorization: string | undefined;
  /** The headers that say where a request came from, if a browser could have sent it. */
  site?: IncomingHttpHeaders;
}

interface Identity {
  team: string;
  role: Role;
  isLocal: boolean;
}

const LOCAL_USER: Identity = { team: DEFAULT_TEAM, role: "admin", isLocal: true };

export class Access {
  readonly #db: Kysely<ApiTables>;
  readonly #options: AccessOptions;
  readonly #limits: TeamLimits;
  /** Once true it stays true, even if the database is swapped for an empty one under a running server. */
  #needsKeys = false;

  constructor(db: Kysely<ApiTables>, options: AccessOptions, limits: TeamLimits) {
    this.#db = db;
    this.#options = options;
    this.#limits = limits;
  }

  async start(): Promise<void> {
    const { host, ownerKey } = this.#options;
    if (ownerKey) return;
    await bootstrapKeys(this.#db, this.#options.bootstrapKeys);
    if ((await this.#isOpen()) && !isLoopback(host)) {
      const remedy = "Create one with `framegauge keys create`, or set FRAMEGAUGE_BOOTSTRAP_KEYS.";
      const message = `The server will not listen on ${host} while it has no API key. ${remedy}`;
      throw new FramegaugeError("precondition", "KEYS_REQUIRED", message);
    }
  }

  async admit(method: ApiMethod, credentials: Credentials): Promise<Admission> {
    const { team, role, isLocal } = await this.#identify(credentials);
    this.#limits.countRequest(team);
    const needed = ROUTES[method].role;
    if (ROLES.indexOf(role) < ROLES.indexOf(needed)) {
      const message = `This call needs a key with the ${needed} role, and this key has the ${role} role.`;
      throw new FramegaugeError("forbidden", "ROLE_TOO_LOW", message);
    }
    return { team, role, isLocal, confirm: async () => void (await this.#identify(credentials)) };
  }

  /** Asks the database every time, so that a revocation holds at once on every replica. */
  async #identify({ authorization, site }: Credentials): Promise<Identity> {
    const { ownerKey } = this.#options;
    const secret = bearerToken(authorization);
    if (ownerKey) {
      if (bears(authorization, ownerKey)) return LOCAL_USER;
      throw unauthenticated("KEY_INVALID", "This port serves only the command that opened it.");
    }
    if (secret !== undefined) {
      const key = await findKey(this.#db, secret);
      if (key?.revokeTime) throw unauthenticated("KEY_REVOKED", "This API key has been revoked.");
      if (key) return { team: key.team, role: key.role, isLocal: false };
      throw unauthenticated("KEY_INVALID", "This server does not know this API key.");
    }
    if (!(await this.#isOpen())) {
      const how = "Send it as `Authorization: Bearer KEY`; the CLI reads FRAMEGAUGE_API_KEY.";
      throw unauthenticated("KEY_MISSING", `This server needs an API key. ${how}`);
    }
    if (site) refuseOtherSites(site);
    return LOCAL_USER;
  }

  async #isOpen(): Promise<boolean> {
    if (!this.#needsKeys && (await hasKeys(this.#db))) this.#needsKeys = true;
    return !this.#needsKeys;
  }
}

function unauthenticated(reason: string, message: string): FramegaugeError {
  return new FramegaugeError("unauthenticated", reason, message);
}
