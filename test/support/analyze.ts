import { vi } from "vitest";
import { analyzeCommand } from "../../cli/analyze/command.ts";

/** Runs the command in this process, and gathers what it prints. */
export async function analyze(...args) {
  const output = { stdout: "", stderr: "" };
  for (const stream of Object.keys(output)) {
    vi.spyOn(process[stream], "write").mockImplementation((text) => {
      output[stream] += text;
      return true;
    });
  }
  try {
    await analyzeCommand().exitOverride().parseAsync(args, { from: "user" });
    return { ...output, exitCode: process.exitCode ?? 0 };
  } finally {
    vi.restoreAllMocks();
    process.exitCode = undefined;
  }
}
