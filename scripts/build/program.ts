// Bundled, a command loads a few files in place of a thousand, and starts several times sooner.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { build, type Metafile, type Plugin } from "esbuild";
import { PACKAGE_ROOT } from "../../protos/schema.ts";

/** All that a user, a thread or another process starts from. */
const ENTRY_POINTS = [
  "cli/main.ts",
  "client/index.ts",
  "platform/database/pglite-thread.ts",
  "platform/jobs/thread.ts",
  "platform/jobs/child.ts",
  "services/inference-gateway/launch/launchers/keeper.ts",
];
/** These read files of their own, or are loaded too seldom to matter. */
const UNBUNDLED = [
  "@aws-sdk/*",
  "@electric-sql/pglite",
  "fs-native-extensions",
  "kafkajs",
  "pg",
  "piscina",
  "sharp",
  "@fastify/ajv-compiler",
  "@fastify/fast-json-stringify-compiler",
  "light-my-request",
];

/** These read files from where npm has put them. */
const ownFolders: Plugin = {
  name: "own-folders",
  setup({ onLoad }) {
    onLoad(
      { filter: /node_modules\/(@grpc\/(grpc-js|reflection)|grpc-health-check|fluent-ffmpeg)\/.*\.js$/ },
      async ({ path }) => {
        const [, name, inner] = /.*node_modules\/((?:@grpc\/)?[^/]+)\/(.*)/.exec(dirname(path)) ?? [];
        const folder = `require("node:path").join(resolvePackage("${name}/package.json"), "../${inner}")`;
        return { contents: (await readFile(path, "utf8")).replaceAll("__dirname", folder) };
      },
    );
  },
};

export async function bundleProgram(): Promise<void> {
  await rm(join(PACKAGE_ROOT, "dist/chunks"), { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: ENTRY_POINTS,
    outdir: "dist",
    outbase: ".",
    chunkNames: "chunks/[name]-[hash]",
    external: UNBUNDLED,
    // For the CommonJS packages, which ask for Node's own modules.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url), resolvePackage = require.resolve;',
    },
    // fluent-ffmpeg would otherwise name a folder that it does not have.
    define: { "process.env.FLUENTFFMPEG_COV": "false" },
    plugins: [ownFolders],
    mainFields: ["module", "main"],
    platform: "node",
    target: "node20.19",
    format: "esm",
    bundle: true,
    splitting: true,
    // Names are kept, for stack traces.
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: "none",
    metafile: true,
  });
  await writeFile(join(PACKAGE_ROOT, "dist/THIRD-PARTY-LICENSES.txt"), await licencesOf(metafile));
}

async function licencesOf({ inputs }: Metafile): Promise<string> {
  const folders = Object.keys(inputs).flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = [...new Set(folders)].sort().map(async (folder) => {
    const read = (name: string): Promise<string> => readFile(join(PACKAGE_ROOT, folder, name), "utf8");
    const { name, version, license } = JSON.parse(await read("package.json"));
    const files = (await readdir(join(PACKAGE_ROOT, folder))).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license ?? "see below"})`, ...(await Promise.all(files.map(read)))].join("\n\n");
  });
  return (await Promise.all(notices)).join(`\n\n${"-".repeat(80)}\n`);
}
