import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import type { PostgresPool, PostgresPoolClient } from "kysely";
import { FramegaugeError } from "../../core/base/errors.ts";
import { compiledPath } from "../base/compiled.ts";
import { DATABASE_RESERVE_BYTES, diskFull, lacksRoom } from "../base/disk-full.ts";
import { commitFolder } from "../base/durable.ts";
import type { Log } from "../observability/log.ts";
import { vacuumStaleTables } from "./maintenance.ts";

export type QueryMessage = { text: string; values: unknown[] } | "close";
export type ResultMessage =
  { result: { rows: unknown[]; command?: string; rowCount?: number } } | { error: { message: string; code?: string } };

export type PanicMessage = { panic: string };

export const PREPARED_DATABASE: string = compiledPath("database.zip");
/** The disk space that a new database takes. */
const EMPTY_BYTES = 20 * 2 ** 20;
/** In statements. */
const [MAINTAIN_EVERY, MAINTAIN_AT_CLOSE] = [3000, 100];
const WASM_TIERING_BUDGET = 200_000_000;
/** The Postgres version inside PGlite, pinned because Postgres cannot open a folder of another major version. */
const POSTGRES_MAJOR = 19;

/** PGlite behind the interface of a pg pool, so that both modes run the same SQL through the same dialect. */
export async function openPglite(folder: string, log: Log): Promise<PostgresPool> {
  // By default V8 optimises much of Postgres that runs only at the start, which doubles the CPU time of a start.
  setFlagsFromString(`--wasm-tiering-budget=${WASM_TIERING_BUDGET}`);
  if (lacksRoom(dirname(folder), DATABASE_RESERVE_BYTES + (existsSync(folder) ? 0 : EMPTY_BYTES)))
    throw diskFull(folder);
  if (!existsSync(folder)) await initialise(folder);
  await refuseOtherPostgres(folder);
  const thread = await startThread(folder);
  const warn = (error: unknown): void => log.warn({ err: error }, "cannot maintain the database");
  const maintain = (): Promise<void> => vacuumStaleTables((text) => thread.query(text, [])).catch(warn);
  let maintainedAt = 0;

  // There is one connection, so its users take turns.
  let lastTurn = Promise.resolve();

  async function connect(): Promise<PostgresPoolClient> {
    const previousTurn = lastTurn;
    let release = (): void => undefined;
    lastTurn = new Promise((resolve) => {
      release = resolve;
    });
    await previousTurn;
    if (thread.statements() - maintainedAt >= MAINTAIN_EVERY) {
      maintainedAt = thread.statements();
      await maintain();
      // Without one, the log would grow for as long as the process runs.
      await thread.query("checkpoint", []).catch(warn);
    }
    return { query: thread.query, release } as PostgresPoolClient;
  }
  async function end(): Promise<void> {
    await connect();
    if (thread.statements() - maintainedAt >= MAINTAIN_AT_CLOSE) await maintain();
    await thread.close();
  }
  return { connect, end };
}

/** Unpacks beside the folder, so that a kill during the first start leaves no half-made database. */
async function initialise(folder: string): Promise<void> {
  const draft = `${folder}.partial`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  const { unzipSync } = await import("fflate");
  for (const [name, content] of Object.entries(unzipSync(await readFile(PREPARED_DATABASE)))) {
    if (name.endsWith("/")) mkdirSync(join(draft, name), { recursive: true });
    else writeFileSync(join(draft, name), content);
  }
  await commitFolder(draft, folder);
}

/** PGlite itself would abort without saying why, or set a new database up over one that lacks this file. */
async function refuseOtherPostgres(folder: string): Promise<void> {
  const major = Number(await readFile(join(folder, "PG_VERSION"), "utf8").catch(() => ""));
  if (major === POSTGRES_MAJOR) return;
  const reason = major > POSTGRES_MAJOR ? "DATABASE_TOO_NEW" : "DATABASE_UNUSABLE";
  const message = major
    ? `${folder} was written by Postgres ${major}, and this framegauge has Postgres ${POSTGRES_MAJOR} in it. ` +
      "Open it with the framegauge that wrote it, or give another --data-dir."
    : `${folder} is not a whole database: it has no readable PG_VERSION. Restore it, or give another --data-dir.`;
  throw new FramegaugeError("precondition", reason, message);
}

interface Thread {
  query(text: string, values: unknown[]): Promise<{ rows: unknown[] }>;
  /** How many it has been sent. */
  statements(): number;
  close(): Promise<void>;
}

async function startThread(folder: string): Promise<Thread> {
  // No listener for "error" outlives the start: if the thread dies, so does the process, and a restart recovers.
  const worker = new Worker(compiledPath("platform/database/pglite-thread.ts"), { workerData: folder });
  worker.on("message", (message: ResultMessage | PanicMessage) => {
    if (!("panic" in message)) return;
    process.stderr.write(
      `Error: The database in ${folder} has stopped, and loses nothing that it had stored. ${message.panic}\n`,
    );
    process.exit(1);
  });
  await once(worker, "message");
  const waiting: ((message: ResultMessage) => void)[] = [];
  worker.on("message", (message: ResultMessage) => waiting.shift()?.(message));
  let statements = 0;
  return {
    statements: () => statements,
    async query(text, values) {
      statements += 1;
      worker.postMessage({ text, values } satisfies QueryMessage);
      const message = await new Promise<ResultMessage>((resolve) => waiting.push(resolve));
      if ("error" in message) throw Object.assign(new Error(message.error.message), { code: message.error.code });
      return message.result;
    },
    async close() {
      worker.postMessage("close" satisfies QueryMessage);
      await once(worker, "exit");
    },
  };
}
