// Decides who may call what, for both REST and gRPC.

import type { IncomingHttpHeaders } from "node:http";
import type { Kysely } from "kysely";
import { LRUCache } from "lru-cache";
import { sha256 } from "../../../core/base/digest.ts";
import { FramegaugeError, tooMany } from "../../../core/base/errors.ts";
import { isLoopback } from "../../../core/base/network/loopback.ts";
import { counted } from "../../../core/base/wording.ts";
import { SharedReads } from "../../../platform/base/poll.ts";
import { DEFAULT_TEAM } from "../../../platform/config/service-names.ts";
import { refuseOtherSites } from "../../../platform/http/other-sites.ts";
import { bearerToken, bears } from "../../../platform/rpc/internal.ts";
import { type ApiMethod, ROLES, ROUTES } from "../../../protos/routes.ts";
import type { Role } from "../../../protos/types.ts";
import type { ApiTables } from "../tables.ts";
import type { Admission } from "./caller.ts";
import { bootstrapKeys, findKey, hasKeys } from "./keys.ts";
import { RateLimit } from "./rate-limit.ts";
import type { TeamLimits } from "./team-limits.ts";

export interface AccessOptions {
  /** Where the public API listens. */
  host: string;
  /** From one address: calls with no key, or with a wrong one. */
  badKeysPerSecond: number;
  bootstrapKeys: { team: string; value: string }[];
  /** Set when the server runs inside one user's command. Only this secret is then accepted, as the default team. */
  ownerKey?: string;
}

export interface Credentials {
  authorization: string | undefined;
  address: string;
  /** The headers that say where a request came from, if a browser could have sent it. */
  site?: IncomingHttpHeaders;
}

interface Identity {
  team: string;
  role: Role;
  isLocal: boolean;
}

const KEYS_REMEMBERED = 10_000;
const LOCAL_USER: Identity = { team: DEFAULT_TEAM, role: "admin", isLocal: true };

export class Access {
  readonly #db: Kysely<ApiTables>;
  readonly #options: AccessOptions;
  readonly #limits: TeamLimits;
  readonly #badKeys: RateLimit;
  /** The hashes of credentials that have worked, so that they still do behind a proxy that a stranger floods. */
  readonly #known = new LRUCache<string, true>({ max: KEYS_REMEMBERED });
  readonly #confirmations = new SharedReads(0);
  /** Once true it stays true, even if the database is swapped for an empty one under a running server. */
  #needsKeys = false;

  constructor(db: Kysely<ApiTables>, options: AccessOptions, limits: TeamLimits) {
    this.#db = db;
    this.#options = options;
    this.#limits = limits;
    this.#badKeys = new RateLimit(options.badKeysPerSecond);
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
    const { team, role, isLocal } = await this.#identifyWithinLimit(credentials);
    this.#limits.countRequest(team);
    const needed = ROUTES[method].role;
    if (ROLES.indexOf(role) < ROLES.indexOf(needed)) {
      const message = `This call needs a key with the ${needed} role, and this key has the ${role} role.`;
      throw new FramegaugeError("forbidden", "ROLE_TOO_LOW", message);
    }
    const confirm = async (): Promise<void> =>
      void (await this.#confirmations.next(credentials.authorization ?? "", () => this.#identify(credentials)));
    return { team, role, isLocal, confirm };
  }

  async #identifyWithinLimit(credentials: Credentials): Promise<Identity> {
    const { address, authorization = "" } = credentials;
    const hash = sha256(authorization);
    if (!this.#known.get(hash) && this.#badKeys.isSpent(address)) {
      const limit = `${counted(this.#options.badKeysPerSecond, "call")} a second (FRAMEGAUGE_MAX_BAD_KEYS_PER_SECOND)`;
      throw tooMany("TOO_MANY_BAD_KEYS", `Without a valid API key, one address may make ${limit}.`, 1);
    }
    try {
      const identity = await this.#identify(credentials);
      this.#known.set(hash, true);
      return identity;
    } catch (error) {
      if (error instanceof FramegaugeError && error.code === "unauthenticated") {
        this.#known.delete(hash);
        this.#badKeys.count(address);
      }
      throw error;
    }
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
