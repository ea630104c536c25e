import { execFile } from "node:child_process";
import type { Environment } from "../../../../platform/config/config.ts";
import type { DefinitionOf } from "../definitions.ts";
import { programEnvironment } from "../environment.ts";
import { fill, type Launcher, type Order, type Status } from "../launcher.ts";

/** A batch scheduler, or anything else that three commands can drive. */
export function commandLauncher(definition: DefinitionOf<"command">, environment: Environment): Launcher {
  const { requestSeconds } = definition;

  function run(role: "start" | "status" | "stop" | "log", order: Order): Promise<string> {
    const [program, ...args] = (definition[role] ?? []).map((argument) => fill(argument, order));
    if (!program) return Promise.resolve("");
    const env = programEnvironment(definition, environment, order);
    return new Promise((resolve, reject) => {
      const options = { env, timeout: requestSeconds * 1000, killSignal: "SIGKILL" as const };
      // Node's own message would show the operator's command line to the user.
      execFile(program, args, options, (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        const how = error.killed ? `did not end in ${requestSeconds} s` : `failed (${error.signal ?? error.code})`;
        reject(new Error(`the ${role} command ${how}\n${stdout}${stderr}`));
      }).stdin?.end();
    });
  }

  return {
    start: async (order) => void (await run("start", order)),
    status: async (order) => readStatus(await run("status", order)),
    log: (order) => run("log", order),
    stop: async (order) => void (await run("stop", order)),
  };
}

function readStatus(output: string): Status {
  const line = output.trim().split("\n").at(-1) ?? "";
  const [, state, detail = ""] = /^(\w+)\s*(.*)$/.exec(line) ?? [];
  if (state === "pending" || state === "ended") return { state, detail };
  if (state === "running" && /^https?:\/\/\S+$/.test(detail) && URL.canParse(detail))
    return { state, endpoint: detail };
  throw new Error(`the status command must print "pending", "running URL" or "ended", but printed "${line}"`);
}
