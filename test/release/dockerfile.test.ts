import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Child, freePort } from "../../scripts/cluster/child.ts";
import { outputOf } from "../support/release-tools.ts";
import { buildWithoutDocker } from "./build-without-docker.ts";

const DEMO_DEADLINE_MS = 900_000;

// Not under scratch(), which the image's user may not enter.
const folder = mkdtempSync(join(tmpdir(), "framegauge-image-"));
let image;
let framegauge;

beforeAll(async () => {
  chmodSync(folder, 0o755);
  image = await buildWithoutDocker(folder);
  const [user, group] = image.user.split(":");
  // Only root can become the image's user, and anyone else is no root already.
  const asUser = process.getuid() === 0 ? [`--reuid=${user}`, `--regid=${group}`, "--clear-groups"] : [];
  framegauge = [...asUser, "--no-new-privs", "--pdeathsig=KILL", "env", `--chdir=${image.cwd}`, ...image.entrypoint];
}, 1_200_000);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

test("the image has ffmpeg and a user that is not root, but no sources and no development tools", () => {
  expect(image.packages).toContain("ffmpeg");
  expect(image.user).toMatch(/^[1-9]\d*:[1-9]\d*$/);
  const paths = ["dist/cli/main.js", "cli", "node_modules/fastify", "node_modules/vitest", "node_modules/typescript"];
  expect(paths.filter((path) => existsSync(join(image.root, "app", path)))).toEqual([
    "dist/cli/main.js",
    "node_modules/fastify",
  ]);
});

test("its command answers /healthz without being root, and stops cleanly", async () => {
  const port = await freePort();
  const health = () => fetch(`http://127.0.0.1:${port}/healthz`);
  const server = new Child({
    name: "The image's command",
    command: ["setpriv", ...framegauge, ...image.command],
    environment: { ...image.env, FRAMEGAUGE_PORT: String(port), FRAMEGAUGE_GRPC_PORT: "0" },
    log: join(folder, "serve.log"),
    isReady: async () => (await health()).ok,
  });
  onTestFinished(() => server.stop());
  await server.start();
  expect(await (await health()).json()).toEqual({ status: "ok" });
  expect((await fetch(`http://127.0.0.1:${port}/app.js`)).status).toBe(200);
  expect(readFileSync(`/proc/${server.pid}/status`, "utf8")).toMatch(/^Uid:\t[1-9]/m);
  expect(readFileSync(`/proc/${server.pid}/maps`, "utf8")).toContain(join(image.root, "usr/local/bin/node"));
  expect(statSync(join(image.cwd, ".framegauge")).uid).not.toBe(0);
  expect(await server.stop()).toBe(0);
});

test("it runs a whole evaluation", { timeout: DEMO_DEADLINE_MS }, async () => {
  const report = JSON.parse(
    await outputOf("setpriv", [...framegauge, "demo", "--json"], { env: image.env, timeout: DEMO_DEADLINE_MS }),
  );
  expect(report).toMatchObject({ complete: true, outcomes: { failed: 0 } });
});
