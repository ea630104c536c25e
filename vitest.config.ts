import { defineConfig } from "vitest/config";

// Deadlines only end a hung test; none of them measures speed.
const patience = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: "test/support/database-template.ts",
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], ...patience } },
      { test: { name: "stack", include: ["test/stack/**/*.test.ts"], ...patience } },
      { test: { name: "release", include: ["test/release/**/*.test.ts"], ...patience } },
      {
        test: {
          name: "cluster",
          include: ["test/cluster/**/*.test.ts"],
          globalSetup: "test/support/cluster-servers.ts",
          // A cluster is a dozen processes, so these files take turns, after the others.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
