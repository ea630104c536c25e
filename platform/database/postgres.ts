import type { PostgresPool, PostgresPoolClient } from "kysely";
import pg from "pg";
import type { Log } from "../observability/log.ts";

export interface PostgresOptions {
  /** TLS is set in the URL, as for psql: sslmode, sslrootcert, sslcert and sslkey. */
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
    // pg alone would take sslmode=require for verify-full.
    connectionString: `${url}${url.includes("?") ? "&" : "?"}uselibpqcompat=true`,
    types,
    max: CONNECTIONS,
    application_name: "framegauge",
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // A lost connection also fails its query. Without a listener, the error event would crash the process.
  pool.on("connect", (client) => client.on("error", (error) => log.warn({ err: error }, "lost a database connection")));
  pool.on("error", () => undefined);
  // Set in each transaction, since PgBouncer takes no such startup parameter and keeps no session.
  const begin = `begin; set local idle_in_transaction_session_timeout = ${idleTransactionMs}`;
  return {
    async connect() {
      const client = await pool.connect();
      const query = (text: string, values: unknown[]): Promise<unknown> =>
        client.query(text === "begin" ? begin : text, values);
      return { query, release: () => client.release() } as PostgresPoolClient;
    },
    end: () => pool.end(),
  };
}
