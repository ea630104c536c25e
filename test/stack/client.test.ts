// The client as another project has it: installed, and imported by the package's name.
import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { adminKeyOf, bootstrapKeys } from "../support/teams.ts";

function runInProject(files, command, ...args) {
  const cwd = scratch();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(PACKAGE_ROOT, join(cwd, "node_modules/framegauge"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  return promisify(execFile)(command, args, { cwd });
}

test("calls a server, throws FramegaugeError, and loads neither gRPC nor a database", async () => {
  const platform = await startEmbedded({ environment: { FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red") } });
  onTestFinished(platform.stop);
  const hooks = `export function resolve(specifier, context, next) {
    if (/grpc|pglite|kysely|^pg$|platform\\//.test(specifier)) throw new Error("loaded " + specifier);
    return next(specifier, context);
  }`;
  const program = `
    import { register } from "node:module";
    register("./hooks.mjs", import.meta.url);
    const { createClient, FramegaugeError } = await import("framegauge");
    const [server, key] = process.argv.slice(2);
    const client = createClient({ server, key });
    const failure = (call) => call.catch((error) => [error instanceof FramegaugeError, error.code, error.reason]);
    console.log(JSON.stringify({
      suite: await client.setSuite({ model: "org/m" }),
      absent: await failure(client.getModel({ model: "absent" })),
      keyless: await failure(createClient({ server }).listModels({})),
      aborted: await client.listModels({}, { signal: AbortSignal.abort() }).catch(({ name }) => name),
    }));`;
  const files = { "hooks.mjs": hooks, "main.mjs": program };
  const { stdout } = await runInProject(files, process.execPath, "main.mjs", platform.url, adminKeyOf("red"));
  expect(JSON.parse(stdout)).toEqual({
    suite: { model: "org/m", entries: [] },
    absent: [true, "not-found", "MODEL_NOT_FOUND"],
    keyless: [true, "unauthenticated", "KEY_MISSING"],
    aborted: "AbortError",
  });
});

test("its types let empty lists and maps be left out, and refuse a wrong field", async () => {
  const right = [
    `import { createClient, type Verdict } from "framegauge";`,
    `const client = createClient({ server: "" });`,
    `await client.createCheckpoint({ model: "m", name: "c", serving: { endpoints: [""] } }, { idempotencyKey: "k" });`,
    `await client.setSuite({ model: "m", entries: [{ name: "quick", dataset: "d", gate: {} }] });`,
    `for await (const verdict of client.watchVerdict({ model: "m", checkpoint: "c" })) verdict satisfies Verdict;`,
    `(await client.getHistory({ model: "m" })).points.map(({ metrics }) => metrics["quick/p_mean"]);`,
  ];
  const wrong = [
    `client.createCheckpoint({ model: "m", name: "c", stepp: 1 });`,
    `client.createCheckpoint({ model: "m" });`,
    `client.createCheckpoint({ model: "m", name: "c", labels: { run: 1 } });`,
    `client.setSuite({ model: "m", entries: [{ name: "quick", dataset: "d", settings: { position: 3 } }] });`,
    `client.listEvaluations({ state: "done" });`,
    `export type { CallsRequested } from "framegauge";`,
    `(await client.getModel({ model: "m" })).step;`,
  ];
  const files = { "main.mts": [...right, ...wrong].join("\n") };
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--pretty", "false", "main.mts"];
  const { stdout } = await runInProject(files, join(PACKAGE_ROOT, "node_modules/.bin/tsc"), ...flags).catch((e) => e);
  const places = [...stdout.matchAll(/^(\S+)\((\d+),\d+\): error/gm)].map(([, file, line]) => `${file}:${line}`);
  expect(places).toEqual(wrong.map((_, index) => `main.mts:${right.length + index + 1}`));
});
