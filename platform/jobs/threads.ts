import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { FramegaugeError } from "../../core/base/errors.ts";
import { compiledPath } from "../base/compiled.ts";

export interface Call {
  path: string;
  name: string;
  input: unknown;
}

/** A thread passes on an error's message but not its class, so a refusal travels as data. */
export type Return =
  { output: unknown } | { refusal: Pick<FramegaugeError, "code" | "reason" | "message" | "problems"> };

/** An idle thread still holds the memory of its last report, so it is stopped soon. */
const IDLE_MS = 5000;

let pool: Piscina<Call, Return> | undefined;

/**
 * Calls a module's exported function in another thread, so that this one goes on answering. Input and output are
 * copied, so they must be plain data. The signal ends the thread.
 */
export async function callInThread<Work extends (input: never) => unknown>(
  sourcePath: string,
  name: string,
  input: Parameters<Work>[0],
  signal: AbortSignal,
): Promise<Awaited<ReturnType<Work>>> {
  pool ??= new Piscina({
    filename: compiledPath("platform/jobs/thread.ts"),
    minThreads: 0,
    maxThreads: availableParallelism(),
    idleTimeout: IDLE_MS,
    recordTiming: false,
  });
  const returned = await pool.run({ path: compiledPath(sourcePath), name, input }, { signal });
  if ("output" in returned) return returned.output as Awaited<ReturnType<Work>>;
  const { code, reason, message, problems } = returned.refusal;
  throw new FramegaugeError(code, reason, message, problems);
}
