// The process of callInProcess: one call, and its answer.
import run, { type Call } from "./thread.ts";

process.once("disconnect", () => process.exit());
process.once("message", async (call: Call) => process.send?.(await run(call)));
