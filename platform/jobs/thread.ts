// The entry of a thread that makes one call.
import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { Call, Return } from "./threads.ts";

const { path, name, input } = workerData as Call;
const work: (input: unknown) => unknown = (await import(pathToFileURL(path).href))[name];
try {
  parentPort?.postMessage({ output: await work(input) } satisfies Return);
} catch (error) {
  if (!(error instanceof FramegaugeError)) throw error;
  const { code, reason, message, problems } = error;
  parentPort?.postMessage({ refusal: { code, reason, message, problems } } satisfies Return);
}
