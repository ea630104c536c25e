// PGlite blocks its event loop, so it has a thread of its own.
import { parentPort, workerData } from "node:worker_threads";
import { PGlite, types } from "@electric-sql/pglite";
import type { QueryMessage, ResultMessage } from "./pglite.ts";

// Its own conversions of bytes go one at a time, which took a quarter of this thread's time.
const database = await PGlite.create(workerData as string, {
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
  try {
    const { rows, command, affectedRows } = await database.query(message.text, message.values);
    answer({ result: { rows, command, rowCount: affectedRows } });
  } catch (error) {
    const { message: text, code } = error as { message: string; code?: string };
    answer({ error: { message: text, code } });
  }
});
answer({ result: { rows: [] } });
