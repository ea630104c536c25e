import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { scratch } from "../support/scratch.ts";

const SERVICES = readdirSync(join(PACKAGE_ROOT, "services")).map((name) => `services/${name}`);
const BASE = ["platform", "core", "protos"];
const MAY_IMPORT = {
  cli: [...SERVICES, "calibration", ...BASE],
  ...Object.fromEntries(SERVICES.map((service) => [service, BASE])),
  calibration: BASE,
  platform: BASE,
  core: ["protos"],
  protos: [],
};

/** The imports, each `[file, specifier]`, that the project's lint settings refuse. */
function refused(imports) {
  const root = scratch();
  const { vcs: _vcs, $schema: _schema, ...config } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "biome.json"), "utf8"));
  writeFileSync(join(root, "biome.json"), JSON.stringify(config));
  for (const [file, specifier] of imports) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), `import { x } from "${specifier}";\n\nexport const y = x;\n`);
  }
  const args = ["lint", "--reporter=github", "--max-diagnostics=none", "."];
  const { stdout } = spawnSync(join(PACKAGE_ROOT, "node_modules/.bin/biome"), args, { cwd: root, encoding: "utf8" });
  const files = [...stdout.matchAll(/^::error title=lint\/style\/noRestrictedImports,file=([^,]+)/gm)];
  return imports.filter(([file]) => files.some(([, path]) => path.endsWith(file)));
}

test("lint refuses exactly the imports that run against the layers", () => {
  const layers = Object.keys(MAY_IMPORT);
  const pairs = layers.flatMap((from) => layers.filter((to) => to !== from).map((to) => [from, to]));
  const importOf = ([from, to]) => [`${from}/uses-${layers.indexOf(to)}.ts`, `${relative(from, to)}/x.ts`];
  const against = pairs.filter(([from, to]) => !MAY_IMPORT[from].includes(to));
  expect(refused(pairs.map(importOf))).toEqual(against.map(importOf));
});

test("lint keeps I/O out of core, and fluent-ffmpeg in its wrapper", () => {
  const against = [
    ["core/a.ts", "node:fs/promises"],
    ["core/deep/b.ts", "node:http"],
    ["services/scorer/c.ts", "fluent-ffmpeg"],
  ];
  expect(refused([...against, ["core/d.ts", "node:crypto"], ["platform/media/ffmpeg.ts", "fluent-ffmpeg"]])).toEqual(
    against,
  );
});
