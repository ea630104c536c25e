// PGlite blocks its event loop, so it has a thread of its own.
import fs from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { type Extension, PGlite, types } from "@electric-sql/pglite";
import { DATABASE_RESERVE_BYTES, diskFull, lacksRoom, POSTGRES_DISK_FULL } from "../base/disk-full.ts";
import type { PanicMessage, QueryMessage, ResultMessage } from "./pglite.ts";

const SETTINGS = [
  // Its fdatasync does nothing, and cannot be replaced.
  "wal_sync_method=fsync",
  // The system's cache holds the same pages, and a larger one takes long to set up.
  "shared_buffers=32MB",
  "max_wal_size=64MB",
  "min_wal_size=32MB",
];
const HARMLESS = /^(select|begin|commit|rollback|set)\b/;

/** After a panic PGlite would hang. What was committed is recovered at the next start. */
const endOnPanic: Extension = {
  name: "end-on-panic",
  async setup(_database, options) {
    function printErr(line: string): void {
      if (!/^\d{4}-\S+ \S+ \S+ \[\d+\] PANIC: /.test(line)) return;
      parentPort?.postMessage({ panic: line.slice(line.indexOf("PANIC")) } satisfies PanicMessage);
      process.exit(1);
    }
    return { emscriptenOpts: { ...options, printErr } };
  },
};

/** PGlite's file system takes a sync for done without making it, so Postgres is given the real one. */
const realSync: Extension = {
  name: "real-sync",
  async setup(_database, options) {
    const install = ({ NODEFS: files }: { NODEFS: NodeFiles }): void => {
      files.stream_ops.fsync = ({ nfd }) => files.tryFSOperation(() => fs.fdatasyncSync(nfd)) ?? 0;
    };
    return { emscriptenOpts: { ...options, preRun: [...options.preRun, install] } };
  },
};

interface NodeFiles {
  stream_ops: { fsync(stream: { nfd: number }): number };
  tryFSOperation(operation: () => void): undefined;
}

const folder = workerData as string;
// PGlite's own conversions work byte by byte, which took a quarter of this thread's time.
const database = await PGlite.create(folder, {
  extensions: { endOnPanic, realSync },
  // -F turns syncs off.
  startParams: [
    ...PGlite.defaultStartParams.filter((flag) => flag !== "-F"),
    ...SETTINGS.flatMap((one) => ["-c", one]),
  ],
  serializers: {
    [types.BYTEA]: ({ buffer, byteOffset, length }: Uint8Array) =>
      `\\x${Buffer.from(buffer, byteOffset, length).toString("hex")}`,
  },
  parsers: { [types.BYTEA]: (text) => new Uint8Array(Buffer.from(text.slice(2), "hex")) },
});
const answer = (message: ResultMessage): void => parentPort?.postMessage(message);

parentPort?.on("message", async (message: QueryMessage) => {
  if (message === "close") {
    await database.close();
    parentPort?.close();
    return;
  }
  if (!HARMLESS.test(message.text) && lacksRoom(folder, DATABASE_RESERVE_BYTES)) {
    return answer({ error: { message: diskFull("the database").message, code: POSTGRES_DISK_FULL } });
  }
  try {
    const { rows, command, affectedRows } = await database.query(message.text, message.values);
    answer({ result: { rows, command, rowCount: affectedRows } });
  } catch (error) {
    const { message: text, code } = error as { message: string; code?: string };
    answer({ error: { message: text, code } });
  }
});
answer({ result: { rows: [] } });
