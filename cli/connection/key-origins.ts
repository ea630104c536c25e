// Binds FRAMEGAUGE_MODEL_API_KEY to the servers it was given for, so that `retry` sends no new key to an old server.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Api } from "../../client/methods.ts";
import { sha256 } from "../../core/base/digest.ts";

/** Enough digits to tell two keys apart, but too few to verify a guessed key. */
const MARK_DIGITS = 4;

/** Remembers, in the data folder, which key the user had set when they last named each server. */
export class KeyOrigins {
  readonly #path: string;
  readonly #key: string;

  constructor(dataDir: string, key = "") {
    this.#path = join(dataDir, "key-origins.json");
    this.#key = key.trim();
  }

  /** A server with no record is allowed, because data folders from version 0.1.0 have no records. */
  allows({ origin }: URL): boolean {
    return [undefined, this.#markFor(origin)].includes(this.#read()[origin]);
  }

  /** Wraps the API to record the endpoints that a command names. */
  noting(api: Api): Api {
    const noted = <Request extends { serving?: { endpoints?: string[] } }>(request: Request): Request => {
      this.#note(request.serving?.endpoints ?? []);
      return request;
    };
    return {
      ...api,
      checkEndpoints: (request, options) => api.checkEndpoints(noted(request), options),
      createCheckpoint: (request, options) => api.createCheckpoint(noted(request), options),
    };
  }

  #note(endpoints: string[]): void {
    const origins = endpoints.flatMap((url) => URL.parse(url)?.origin ?? []);
    const marks = { ...this.#read(), ...Object.fromEntries(origins.map((origin) => [origin, this.#markFor(origin)])) };
    writeFileSync(`${this.#path}.new`, JSON.stringify(marks), { mode: 0o600, flush: true });
    renameSync(`${this.#path}.new`, this.#path);
  }

  #read(): Record<string, string> {
    return existsSync(this.#path) ? JSON.parse(readFileSync(this.#path, "utf8")) : {};
  }

  #markFor(origin: string): string {
    return sha256(`${origin} ${this.#key}`).slice(0, MARK_DIGITS);
  }
}
