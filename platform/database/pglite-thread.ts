// PGlite blocks its event loop, so it has a thread of its own.
import { parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import type { QueryMessage, ResultMessage } from "./pglite.ts";

const database = await PGlite.create(workerData as string);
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
