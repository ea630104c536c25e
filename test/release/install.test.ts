// The package as a stranger gets it: installed by npm into an empty folder, with nothing of this checkout in reach.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { VERSION } from "../../platform/base/version.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { Child, freePort } from "../../scripts/cluster/child.ts";
import { installed, outputOf } from "../support/release-tools.ts";
import { scratch } from "../support/scratch.ts";

const PATIENCE_MS = 1_200_000;
const QUIET = ["--no-audit", "--no-fund", "--prefer-offline"];

const repository = scratch();
const sources = { "a git URL": `git+${pathToFileURL(repository)}` };

/** The user's own, so that npm finds its registry, but with this Node and without what `npm run` or framegauge set. */
function environmentOf(node) {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(FRAMEGAUGE_|GIT_DIR$|NODE_(ENV|PATH)$|npm_)/.test(name),
  );
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return { ...Object.fromEntries(own), PATH: [installed(`node-${node}/bin`), ...folders].join(delimiter) };
}

function shell(node, cwd) {
  return (program, ...args) => outputOf(program, args, { cwd, env: environmentOf(node), timeout: PATIENCE_MS });
}

/** Commits the working tree to a new repository, so that changes are tested before they are committed here. */
beforeAll(async () => {
  const names = await outputOf("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const name of names.split("\0").filter((name) => name && existsSync(join(PACKAGE_ROOT, name)))) {
    cpSync(join(PACKAGE_ROOT, name), join(repository, name));
  }
  const run = shell(20, repository);
  await run("git", "init");
  await run("git", "add", ".");
  await run(
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--no-gpg-sign",
    "-m",
    "Test",
  );
  await run("npm", "ci", "--ignore-scripts", ...QUIET);
  await run("npm", "pack");
  sources["npm pack"] = join(repository, `framegauge-${VERSION}.tgz`);
}, PATIENCE_MS);

test("the archive holds the program, its manual and its licence, and no tests or sources", async () => {
  const names = (await outputOf("tar", ["-tzf", sources["npm pack"]])).trim().split("\n");
  const top = new Set(names.map((name) => name.split("/")[1]));
  expect([...top].sort()).toEqual(["CHANGELOG.md", "LICENSE", "README.md", "dist", "docs", "package.json", "protos"]);
  expect(names.filter((name) => /(?<!\.d)\.tsx?$/.test(name))).toEqual([]);
});

describe.each([
  ["npm pack", 20],
  ["a git URL", 24],
  ["npm pack", 24],
  ["a git URL", 20],
])("from %s, on Node %i", { timeout: PATIENCE_MS }, (source, node) => {
  const folder = scratch();
  const run = shell(node, folder);
  const framegauge = join(folder, "node_modules/.bin/framegauge");

  beforeAll(async () => {
    expect(await run("node", "--version")).toMatch(`v${node}.`);
    await run("npm", "install", "--prefix", folder, ...QUIET, sources[source]);
  }, PATIENCE_MS);

  test("the demo finds its planted curve, and serve then gives the web app and that evaluation", async () => {
    // Descriptions are the smallest demo: one item for each clip.
    const report = JSON.parse(await run(framegauge, "demo", "--open-ended", "--json"));
    expect(report).toMatchObject({ complete: true, position: { pattern: "lost-in-the-middle" } });
    const { evaluation } = report.provenance;
    expect(readFileSync(join(folder, `framegauge-reports/${evaluation}.html`), "utf8")).toContain("<svg");

    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const server = new Child({
      name: "framegauge",
      command: [framegauge, "serve", `--port=${port}`, "--grpc-port=0", `--data-dir=${join(folder, ".framegauge")}`],
      environment: environmentOf(node),
      log: join(folder, "serve.log"),
      isReady: async () => (await fetch(`${url}/readyz`)).ok,
    });
    onTestFinished(() => server.stop());
    await server.start();
    const page = await (await fetch(url)).text();
    const links = [...page.matchAll(/(?:src|href)="(.+?)"/g)].map(([, link]) => link);
    expect(links).toContain("app.js");
    for (const link of links) expect((await fetch(`${url}/${link}`)).status, link).toBe(200);

    const program = `import { createClient } from "framegauge";
      const client = createClient({ server: "${url}" });
      console.log(JSON.stringify(await client.getReport({ id: "${evaluation}" })));
      await client.close();`;
    expect(JSON.parse(await run("node", "--input-type=module", "--eval", program))).toEqual(report);
  });
});
