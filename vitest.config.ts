import { defineConfig } from "vitest/config";

// Deadlines only end a hung test; none of them measures speed.
const deadlines = { testTimeout: 180_000, hookTimeout: 180_000 };

const cluster = {
  globalSetup: "test/support/cluster/servers.ts",
  // A cluster is a dozen processes, so these files take turns, after the others.
  fileParallelism: false,
  sequence: { groupOrder: 1 },
  testTimeout: 600_000,
  hookTimeout: 600_000,
};

// Each file starts servers of 3 GB, which use both cores.
const vllm = { fileParallelism: false, sequence: { groupOrder: 2 }, testTimeout: 900_000, hookTimeout: 900_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: "test/support/database-template.ts",
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], ...deadlines } },
      { test: { name: "stack", include: ["test/stack/**/*.test.ts"], ...deadlines } },
      { test: { name: "cluster", include: ["test/cluster/**/*.test.ts"], ...cluster } },
      { test: { name: "release", include: ["test/release/**/*.test.ts"], ...deadlines } },
      { test: { name: "vllm", include: ["test/vllm/*.test.ts"], ...vllm } },
    ],
  },
});
