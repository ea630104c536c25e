import { defineConfig } from "vitest/config";

const common = {
  setupFiles: "test/support/each-file.ts",
  // Loading and compiling the source again for each file would take a third of the time.
  isolate: false,
  // Deadlines only end a hung test; none of them measures speed.
  testTimeout: 180_000,
  hookTimeout: 180_000,
};

const cluster = {
  ...common,
  globalSetup: "test/support/cluster/servers.ts",
  // A cluster is a dozen processes, so these files take turns, after the others.
  fileParallelism: false,
  sequence: { groupOrder: 1 },
  testTimeout: 600_000,
  hookTimeout: 600_000,
};

// Each file starts servers of 3 GB, which use both cores.
const vllm = {
  ...common,
  fileParallelism: false,
  sequence: { groupOrder: 2 },
  testTimeout: 900_000,
  hookTimeout: 900_000,
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], ...common } },
      { test: { name: "stack", include: ["test/stack/**/*.test.ts"], ...common } },
      { test: { name: "cluster", include: ["test/cluster/**/*.test.ts"], ...cluster } },
      { test: { name: "release", include: ["test/release/**/*.test.ts"], ...common } },
      { test: { name: "vllm", include: ["test/vllm/*.test.ts"], ...vllm } },
    ],
  },
});
