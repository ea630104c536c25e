// Writes the web app, as the browser gets it, to dist/web/site.

import { dirname, join } from "node:path";
import { build, type Plugin } from "esbuild";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { STYLES } from "../../views/html/styles.ts";

/** Imports have no side effects, so unused modules can be dropped, along with their Node dependencies. */
const withoutServerCode: Plugin = {
  name: "without-server-code",
  setup({ onResolve }) {
    onResolve({ filter: /^node:|^protobufjs|^zod$/ }, () => ({ external: true, sideEffects: false }));
    onResolve({ filter: /^\..*\.tsx?$/ }, ({ importer, path }) =>
      importer ? { path: join(dirname(importer), path), sideEffects: false } : undefined,
    );
  },
};

export async function bundleWebApp(): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: [
      { in: "web/main.tsx", out: "app" },
      { in: "web/styles/app.css", out: "app" },
      { in: "web/index.html", out: "index" },
      { in: "web/icon.svg", out: "icon" },
    ],
    outdir: "dist/web/site",
    loader: { ".html": "copy", ".svg": "copy" },
    banner: { css: STYLES },
    plugins: [withoutServerCode],
    // tsconfig.json is not read for a file that a plugin has resolved.
    jsx: "automatic",
    jsxImportSource: "preact",
    bundle: true,
    format: "esm",
    target: "es2023",
    minify: true,
    metafile: true,
  });

  const missing = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  if (missing.length > 0) {
    const users = Object.keys(metafile.outputs["dist/web/site/app.js"]?.inputs ?? {}).filter((file) =>
      metafile.inputs[file]?.imports.some(({ path }) => missing.includes(path)),
    );
    throw new Error(`The web app uses ${users.join(", ")}, and a browser has no ${[...new Set(missing)].join(", ")}.`);
  }
}
