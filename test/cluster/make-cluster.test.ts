import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { eventually } from "../support/cluster/cluster.ts";

function descendantsOf(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
  );
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

test("`make cluster` serves, and Ctrl+C leaves no process and no folder", async () => {
  // In a process group of its own, as under a terminal. Other tests are running what is built already.
  const make = spawn("make", ["-o", "build", "-o", "ffmpeg", "-o", "servers", "cluster"], {
    cwd: PACKAGE_ROOT,
    env: { PATH: process.env.PATH, FRAMEGAUGE_PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
    detached: true,
  });
  const closed = once(make, "close");
  onTestFinished(() => make.stdout.closed || process.kill(-make.pid, "SIGKILL"));
  let output = "";
  make.stdout.setEncoding("utf8").on("data", (chunk) => {
    output += chunk;
  });
  await eventually(() => expect(output).toContain("Ctrl+C"));
  const [, url, folder] = /REST: (\S+).*Logs: +(\S+)\/\*/s.exec(output);
  expect((await fetch(`${url}/v1/datasets`)).status).toBe(200);
  expect(existsSync(folder)).toBe(true);
  const processes = await eventually(() => descendantsOf(make.pid));
  expect(processes.length).toBeGreaterThan(7);

  process.kill(-make.pid, "SIGINT");
  await closed;
  expect(output).toContain("The cluster has stopped.");
  expect(existsSync(folder)).toBe(false);
  await eventually(() => expect(processes.filter((pid) => existsSync(`/proc/${pid}`))).toEqual([]));
});
