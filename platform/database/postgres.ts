import type { PostgresPool } from "kysely";
import pg from "pg";
import type { Log } from "../observability/log.ts";

export interface PostgresOptions {
  /** TLS is set in the URL: sslmode, sslrootcert, sslcert and sslkey. */
  url: string;
  /** A frozen process loses its locks after this long. */
  idleTransactionMs: number;
  log: Log;
}

const CONNECTIONS = 10;

export function openPostgres({ url, idleTransactionMs, log }: PostgresOptions): PostgresPool {
  const types = new pg.TypeOverrides();
  // Returns int8 as numbers, as PGlite does. None of our counts or sequences comes near 2^53.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    max: CONNECTIONS,
    application_name: "framegauge",
    connectionTimeoutMillis: 10_000,
    idle_in_transaction_session_timeout: idleTransactionMs,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // A lost connection also fails its query. Without a listener, the error event would crash the process.
  pool.on("connect", (client) => client.on("error", (error) => log.warn({ err: error }, "lost a database connection")));
  pool.on("error", () => undefined);
  return pool;
}
