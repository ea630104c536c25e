// A program: keeper GRACE_MS PID_FILE SERVER [ARGUMENT...]. It leads the server's process group, and ends that group
// when the server ends or its own input closes, which the kernel does however the gateway dies.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { describeProcess } from "./process-identity.ts";

const OWN_GROUP = 0;
const [graceMs, pidFile = "", program = "", ...args] = process.argv.slice(2);

function finish(lastWords: string): void {
  try {
    writeFileSync(process.stdout.fd, `\n${lastWords}\n`);
  } finally {
    process.kill(OWN_GROUP, "SIGKILL");
  }
}

process.on("uncaughtException", (error) => finish(`The server could not be run: ${error.message}`));
process.on("SIGTERM", () => setTimeout(finish, Number(graceMs), "The server did not heed SIGTERM."));
process.stdin.on("end", () => process.kill(OWN_GROUP, "SIGTERM")).resume();

const server = spawn(program, args, { stdio: ["ignore", "inherit", "inherit"] });
server.on("exit", (code, signal) => finish(`The server ended with ${signal ?? `exit code ${code}`}.`));
if (server.pid)
  writeFileSync(pidFile, JSON.stringify([process.pid, server.pid].flatMap((pid) => describeProcess(pid) ?? [])));
