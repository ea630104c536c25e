import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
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

const withFreeCore = pLimit(availableParallelism());

/**
 * Calls a module's exported function in a thread of its own, so that this one goes on answering. Input and output are
 * copied, so they must be plain data. The signal ends the thread.
 */
export function callInThread<Work extends (input: never) => unknown>(
  sourcePath: string,
  name: string,
  input: Parameters<Work>[0],
  signal: AbortSignal,
): Promise<Awaited<ReturnType<Work>>> {
  return withFreeCore(async () => {
    signal.throwIfAborted();
    const workerData: Call = { path: compiledPath(sourcePath), name, input };
    const worker = new Worker(compiledPath("platform/jobs/thread.ts"), { workerData });
    try {
      const [returned] = (await once(worker, "message", { signal })) as [Return];
      if ("output" in returned) return returned.output;
      const { code, reason, message, problems } = returned.refusal;
      throw new FramegaugeError(code, reason, message, problems);
    } finally {
      await worker.terminate();
    }
  }) as Promise<Awaited<ReturnType<Work>>>;
}
