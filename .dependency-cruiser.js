// The direction of imports, which `make lint` holds. docs/architecture.md gives the reasons.

/** Each may import only those after it. Those in one group may not import each other. */
const LAYERS = [["cli"], ["server"], ["services", "calibration"], ["views", "platform"], ["core"], ["protos"]];
/** In these, each folder may import only those before it. */
const FOLDER_ORDER = {
  core: ["base", "statistics", "evaluation", "scoring", "protocols", "formats", "comparison", "studies"],
  views: ["model", "charts", "html", "terminal", "protocols", "reports", "studies"],
};
/** Each is kept to the one file that wraps it. */
const UNMAINTAINED = { kafkajs: "platform/bus/kafka.ts", "fluent-ffmpeg": "platform/media/ffmpeg.ts" };

const under = (folders) => `^(${folders.join("|")})/`;
const packages = (names) => `(^|/)node_modules/(@types/)?(${names.join("|")})/`;
const rule = (name, from, to) => ({ name, severity: "error", from, to });

export default {
  forbidden: [
    rule("unresolved", {}, { couldNotResolve: true }),
    rule("circle-of-files", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
    { ...rule("circle-of-folders", {}, { circular: true }), scope: "folder" },
    ...LAYERS.flatMap((group, index) =>
      group.map((folder) => {
        const forbidden = [...LAYERS.slice(0, index + 1).flat(), "web", ...(index > 0 ? ["client"] : [])];
        return rule("layers", { path: under([folder]) }, { path: under(forbidden.filter((one) => one !== folder)) });
      }),
    ),
    ...Object.entries(FOLDER_ORDER).flatMap(([root, folders]) =>
      folders.slice(0, -1).map((folder, index) => {
        const later = folders.slice(index + 1).map((one) => `${root}/${one}`);
        return rule(`order-of-${root}`, { path: `^${root}/${folder}/` }, { path: under(later) });
      }),
    ),
    rule(
      "one-service-imports-another",
      { path: "^services/([^/]+)/" },
      { path: "^services/", pathNot: "^services/$1/" },
    ),
    rule(
      "client-and-web-load-no-server",
      { path: under(["client", "web"]) },
      { path: under(["cli", "server", "services", "calibration", "platform"]) },
    ),
    rule(
      "core-does-no-io",
      { path: "^core/" },
      { dependencyTypes: ["core"], pathNot: "^(node:)?(buffer|crypto|net|path|util)$" },
    ),
    rule(
      "core-has-no-ui-or-servers",
      { path: "^core/" },
      { path: packages(["preact", "@observablehq", "sharp", "pg", "kysely", "fastify", "@grpc"]) },
    ),
    ...Object.entries(UNMAINTAINED).map(([name, file]) =>
      rule("unmaintained", { pathNot: file }, { path: packages([name]) }),
    ),
  ],
  options: {
    // TypeScript 7 has no API to parse with, so package.json installs 6 beside it.
    tsPreCompilationDeps: true,
    doNotFollow: "node_modules",
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
