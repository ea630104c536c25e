// The tutorial's commands, on its real models. What they print and write stays in .cache/tutorial/, for its pictures.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { freePort } from "../../scripts/cluster/child.ts";

const cwd = join(PACKAGE_ROOT, ".cache/tutorial");
const LATEST_ID = '"$(basename "$(ls -t framegauge-reports/*.html | head -1)" .html)"';
// The other tests are running the build that `make demo` would replace.
const PRELUDE = 'shopt -s expand_aliases\nmake() { command make -o build "$@"; }\n';

test("the tutorial leads to a finding, an explanation and a failed gate", { timeout: 3_600_000 }, async () => {
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  for (const name of [".cache", "Makefile", "dist", "examples", "scripts"])
    symlinkSync(join(PACKAGE_ROOT, name), join(cwd, name));
  const page = readFileSync(join(PACKAGE_ROOT, "docs/tutorial.md"), "utf8");
  const blocks = [...page.matchAll(/^```sh\n(.*?)^```$/gms)].map(([, block]) => `${block}echo "Step: $?"\n`);
  const ports = { 8001: await freePort(), 8002: await freePort() };
  const script = blocks
    .join("")
    .replace("explain ID", () => `explain ${LATEST_ID}`)
    .replace(/800[12]/g, (port) => ports[port]);
  writeFileSync(join(cwd, "tutorial.sh"), PRELUDE + script);

  const log = openSync(join(cwd, "output.txt"), "w");
  const shell = spawn("bash", ["tutorial.sh"], { cwd, detached: true, stdio: ["ignore", log, log] });
  onTestFinished(() => void (shell.exitCode === null && process.kill(-shell.pid, "SIGKILL")));
  await once(shell, "exit");

  const output = readFileSync(join(cwd, "output.txt"), "utf8");
  expect(output.match(/^Step: \d+/gm), output).toEqual(Array(6).fill("Step: 0"));
  // The lines that the page quotes, without their figures, which another CPU may round otherwise.
  const quoted = [...page.matchAll(/^```text\n([^\d\n]+)/gm)].map(([, opening]) => opening);
  expect(quoted).toHaveLength(3);
  for (const opening of quoted) expect(output.includes(opening), opening).toBe(true);
  expect(output).toContain("Exit code: 10");
});
