// What the threads of callInThread run.
import { pathToFileURL } from "node:url";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { Call, Return } from "./threads.ts";

export default async function run({ path, name, input }: Call): Promise<Return> {
  const work: (input: unknown) => unknown = (await import(pathToFileURL(path).href))[name];
  try {
    return { output: await work(input) };
  } catch (error) {
    if (!(error instanceof FramegaugeError)) throw error;
    const { code, reason, message, problems } = error;
    return { refusal: { code, reason, message, problems } };
  }
}
