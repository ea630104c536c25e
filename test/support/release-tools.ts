import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../../protos/schema.ts";

/** A path under .cache/ that scripts/install-release-tools.sh fills. */
export function installed(path) {
  const full = join(PACKAGE_ROOT, ".cache", path);
  if (!existsSync(full)) throw new Error(`${full} is missing. \`make test-release\` installs it.`);
  return full;
}

export const releaseTool = (name) => installed(`release-tools/bin/${name}`);

/** Resolves with what a program prints, and rejects with its complaints. It gets none of the user's variables. */
export async function outputOf(program, args, { input, ...options } = {}) {
  const defaults = { cwd: PACKAGE_ROOT, env: { PATH: process.env.PATH }, timeout: 120_000, maxBuffer: 2 ** 26 };
  const running = promisify(execFile)(program, args, { ...defaults, ...options });
  // A program that leaves without reading says why through its exit.
  running.child.stdin.on("error", () => undefined).end(input);
  return (await running).stdout;
}
