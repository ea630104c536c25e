import { fork } from "node:child_process";
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { Piscina } from "piscina";
import { FramegaugeError } from "../../core/base/errors.ts";
import { MAX_PARSE_BYTES, MAX_PARSE_SECONDS, MEBIBYTE } from "../../core/base/limits.ts";
import { compiledPath } from "../base/compiled.ts";
import type { Call, InputOf, OutputOf, Return, WorkName } from "./thread.ts";

/** An idle thread still holds the memory of its last report, so it is stopped soon. */
const IDLE_MS = 5000;
const PROCESSES_AT_ONCE = 2;

let pool: Promise<Piscina<Call, Return>> | undefined;
const processes = pLimit(PROCESSES_AT_ONCE);

async function runInPool(call: Call, signal?: AbortSignal): Promise<Return> {
  pool ??= import("piscina").then(
    ({ Piscina }) =>
      new Piscina({
        filename: compiledPath("platform/jobs/thread.ts"),
        // An inherited loader, such as tsx, would load the errors' class twice, and turn refusals into faults.
        execArgv: [],
        minThreads: 0,
        maxThreads: Math.max(2, availableParallelism()),
        idleTimeout: IDLE_MS,
        recordTiming: false,
      }),
  );
  return (await pool).run(call, { signal });
}

/**
 * Calls a function in another thread, so that this one goes on answering. Input and output are copied, so they must
 * be plain data. The signal ends the thread.
 */
export async function callInThread<Name extends WorkName>(
  name: Name,
  input: InputOf<Name>,
  signal: AbortSignal,
): Promise<OutputOf<Name>> {
  return outputOf(await runInPool({ name, input }, signal));
}

/**
 * The same for reading a user's file, under a cap on memory and time. It takes a process, since a thread that passes
 * its cap with one large allocation ends the whole server.
 */
export function callInProcess<Name extends WorkName>(
  name: Name,
  input: InputOf<Name>,
  signal: AbortSignal,
): Promise<OutputOf<Name>> {
  return processes(async () => {
    signal.throwIfAborted();
    const child = fork(compiledPath("platform/jobs/child.ts"), {
      execArgv: [`--max-old-space-size=${MAX_PARSE_BYTES / MEBIBYTE}`],
      env: {},
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      timeout: MAX_PARSE_SECONDS * 1000,
      killSignal: "SIGKILL",
      signal,
    });
    const limits = `${MAX_PARSE_BYTES / MEBIBYTE} MiB of memory and ${MAX_PARSE_SECONDS} s`;
    const returned = new Promise<Return>((resolve, reject) => {
      child.once("message", (message) => resolve(message as Return)).on("error", reject);
      child.once("close", () =>
        reject(
          new FramegaugeError("too-large", "FILE_TOO_LARGE", `The file cannot be read within ${limits}. Split it.`),
        ),
      );
      child.send({ name, input } satisfies Call);
    });
    return outputOf(await returned.finally(() => child.kill("SIGKILL")));
  });
}

function outputOf<Output>(returned: Return): Output {
  if ("output" in returned) return returned.output as Output;
  const { code, reason, message, problems } = returned.refusal;
  throw new FramegaugeError(code, reason, message, problems);
}
