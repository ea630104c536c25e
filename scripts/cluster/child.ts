import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { pause } from "../../core/base/retry.ts";

export interface Program {
  name: string;
  command: string[];
  environment?: Record<string, string | undefined>;
  /** Whom to run it as, when we are root. */
  user?: string;
  log: string;
  /** The signal that asks it to stop gracefully. */
  stopSignal?: NodeJS.Signals;
  isReady(): Promise<boolean>;
}

const START_DEADLINE_MS = 180_000;
const STOP_DEADLINE_MS = 40_000;
const LOG_TAIL_CHARACTERS = 3000;

/** The kernel kills the program when this process ends, however it ends. */
export function tied(command: string[], user?: string): string[] {
  const asUser = user && process.getuid?.() === 0 ? [`--reuid=${user}`, `--regid=${user}`, "--clear-groups"] : [];
  return [...asUser, "--pdeathsig=KILL", ...command];
}

/** A server process that can be stopped, killed and started again in the same place. */
export class Child {
  readonly program: Program;
  #process: ChildProcess | undefined;
  #exited: Promise<unknown> = Promise.resolve();

  constructor(program: Program) {
    this.program = program;
  }

  get pid(): number | undefined {
    return this.running ? this.#process?.pid : undefined;
  }

  get running(): boolean {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }

  async start(): Promise<void> {
    const { name, command, environment, user, log, isReady } = this.program;
    const output = openSync(log, "a");
    // Detached, so that Ctrl+C reaches the launcher alone, which stops things in order.
    this.#process = spawn("setpriv", tied(command, user), {
      env: environment,
      stdio: ["ignore", output, output],
      detached: true,
      cwd: "/",
    });
    closeSync(output);
    await once(this.#process, "spawn");
    this.#exited = once(this.#process, "exit");
    const deadline = AbortSignal.timeout(START_DEADLINE_MS);
    while (!(await isReady().catch(() => false))) {
      if (!this.running || deadline.aborted) {
        throw new Error(
          `${name} did not start. Its log ends:\n${readFileSync(log, "utf8").slice(-LOG_TAIL_CHARACTERS)}`,
        );
      }
      await pause(100);
    }
  }

  signal(signal: NodeJS.Signals): void {
    this.#process?.kill(signal);
  }

  /** Returns its exit code, which is null when a signal ended it. */
  async stop(signal = this.program.stopSignal ?? "SIGTERM"): Promise<number | null> {
    this.signal(signal);
    this.signal("SIGCONT");
    const deadline = setTimeout(() => this.signal("SIGKILL"), STOP_DEADLINE_MS);
    await this.#exited;
    clearTimeout(deadline);
    return this.#process?.exitCode ?? null;
  }
}

/** Below the range that the system gives to outgoing connections, so that none takes the port of a stopped server. */
const PORTS = { first: 12_000, count: 20_000 };
const handedOut = new Set<number>();

export async function freePort(): Promise<number> {
  for (;;) {
    const wanted = PORTS.first + Math.floor(Math.random() * PORTS.count);
    if (handedOut.has(wanted)) continue;
    handedOut.add(wanted);
    const server = createServer().listen(wanted, "127.0.0.1");
    if (!(await once(server, "listening").catch(() => undefined))) continue;
    await new Promise((resolve) => server.close(resolve));
    return wanted;
  }
}
