import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { mkdir, open, readFile, rm, stat } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { compiledPath } from "../../../../platform/base/compiled.ts";
import { poll } from "../../../../platform/base/poll.ts";
import { within } from "../../../../platform/base/waiting.ts";
import type { Environment } from "../../../../platform/config/config.ts";
import type { DefinitionOf } from "../definitions.ts";
import { programEnvironment } from "../environment.ts";
import { fill, type Launcher, type Order } from "../launcher.ts";
import { type ProcessIdentity, stillRuns } from "./process-identity.ts";

const LOG_BYTES = 64 * 1024;

/** A server on the gateway's own machine, under a keeper that ends it with the gateway. */
export function processLauncher(definition: DefinitionOf<"process">, environment: Environment): Launcher {
  const graceMs = definition.stopSeconds * 1000;
  const deadlineMs = graceMs + definition.requestSeconds * 1000;
  const running = new Map<string, { keeper: ChildProcess; endpoint: string }>();
  const fileOf = ({ name }: Order, file = ""): string => join(tmpdir(), name, file);

  /** For a server whose keeper was killed along with the gateway, or is still waiting for it. */
  async function killLeftovers(order: Order): Promise<void> {
    const recorded: ProcessIdentity[] = await readFile(fileOf(order, "pids"), "utf8")
      .then(JSON.parse)
      .catch(() => []);
    for (const { group } of recorded.filter(stillRuns)) killGroup(group);
    for await (const elapsed of poll(50)) {
      if (!recorded.some(stillRuns)) return;
      if (elapsed > deadlineMs) throw new Error("the server's process has outlived SIGKILL");
    }
  }

  return {
    isLocal: true,
    async start(order) {
      const values = { ...order, port: String(await freePort()) };
      const server = definition.command.map((argument) => fill(argument, values));
      await mkdir(fileOf(order), { mode: 0o700 });
      const log = await open(fileOf(order, "log"), "a");
      try {
        const program = compiledPath("services/inference-gateway/launch/launchers/keeper.ts");
        const keeper = spawn(process.execPath, [program, String(graceMs), fileOf(order, "pids"), ...server], {
          detached: true,
          stdio: ["pipe", log.fd, log.fd],
          env: programEnvironment(definition, environment, values),
        });
        await once(keeper, "spawn");
        running.set(order.name, { keeper, endpoint: `http://127.0.0.1:${values.port}/v1` });
        keeper.on("exit", () => {
          running.delete(order.name);
          // In case the keeper alone was killed. A group's number is not reused while it has a member.
          killGroup(keeper.pid as number);
        });
      } finally {
        await log.close();
      }
    },
    async status({ name }) {
      const endpoint = running.get(name)?.endpoint;
      return endpoint ? { state: "running", endpoint } : { state: "ended" };
    },
    async log(order) {
      const start = Math.max(0, (await stat(fileOf(order, "log"))).size - LOG_BYTES);
      const end = await text(createReadStream(fileOf(order, "log"), { start }));
      // The first word may be the rest of a secret.
      return start > 0 ? end.replace(/^\S*/, "") : end;
    },
    async stop(order) {
      const keeper = running.get(order.name)?.keeper;
      keeper?.stdin?.destroy();
      if (keeper) await within(deadlineMs, once(keeper, "exit"));
      await killLeftovers(order);
      await rm(fileOf(order), { recursive: true, force: true });
    },
  };
}

function killGroup(group: number): void {
  try {
    process.kill(-group, "SIGKILL");
  } catch {
    // The process group is already empty.
  }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
