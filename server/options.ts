import type { Timing } from "../platform/base/timing.ts";
import type { Environment } from "../platform/config/config.ts";
import type { ServiceName } from "../platform/config/service-names.ts";

export interface PlatformOptions {
  dataDir: string;
  environment: Environment;
  target?: ServiceName | "all";
  host?: string;
  port?: number;
  grpcPort?: number;
  timing?: Timing;
  /** Ends the wait for an unavailable database. */
  signal?: AbortSignal;
  /**
   * Set when the platform runs inside one user's command. It is then embedded, works on that command's evaluation
   * alone, may use any of the user's variables as a key, logs to the data folder, and stops promptly.
   */
  personal?: { worksOn(evaluation: string): boolean; takesDefaultKey(url: URL): boolean };
}
