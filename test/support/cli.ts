import { spawn } from "node:child_process";
import { once } from "node:events";
import { compiledPath } from "../../platform/base/compiled.ts";
import { scratch } from "./scratch.ts";

/** Starts the built CLI. `output` grows as it prints, and `done` resolves when it has ended. */
export function startCli(args, { cwd = scratch(), env = {} } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("FRAMEGAUGE_"));
  const child = spawn(process.execPath, [compiledPath("cli/main.ts"), ...args.map(String)], {
    cwd,
    env: { ...Object.fromEntries(inherited), XDG_CACHE_HOME: scratch(), ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  const done = once(child, "close").then(([code, signal]) => ({ ...output, code, signal, cwd }));
  return { child, output, done };
}

export function runCli(args, options) {
  return startCli(args, options).done;
}
