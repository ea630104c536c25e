import pino, { type Logger } from "pino";

export type Log = Logger;

/** JSON lines, on stderr unless a file is given. Writes are synchronous, so a crash loses none. */
export function createLog(level: string, file?: string): Log {
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    pino.destination({ dest: file ?? process.stderr.fd, sync: true }),
  );
}

/** Node would print a library's warnings as plain text, among the JSON. */
export function logWarnings(log: Log): void {
  process.removeAllListeners("warning").on("warning", ({ name, message }) => log.warn({ name }, message));
}
