import pino, { type Logger } from "pino";

import { isDiskFull } from "../base/disk-full.ts";

export type Log = Logger;

/** The buffer for lines that wait for space on a full disk. Once it is full, new lines are dropped. */
const UNWRITTEN_BYTES = 16 * 2 ** 20;

/** JSON lines, on stderr unless a file is given. Writes are synchronous, so a crash loses none. */
export function createLog(level: string, file?: string): Log {
  const destination = pino.destination({
    dest: file ?? process.stderr.fd,
    sync: true,
    mode: 0o600,
    maxLength: UNWRITTEN_BYTES,
  });
  destination.on("error", (error) => {
    if (!isDiskFull(error) && error.code !== "EPIPE") throw error;
  });
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination,
  );
}

/** Node would print a library's warnings as plain text, among the JSON. */
export function logWarnings(log: Log): void {
  process.removeAllListeners("warning").on("warning", ({ name, message }) => log.warn({ name }, message));
}
