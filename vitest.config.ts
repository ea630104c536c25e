import { defineConfig } from "vitest/config";

/** These cost the most for what they tell of an everyday change, so `make test` leaves them to `make test-release`. */
const SLOW = [
  "test/unit/{drift-simulation,gate/simulation}.test.ts",
  "test/stack/{batch-job,calibration,deliveries,drift,launcher-crashes,launchers,routing}.test.ts",
  "test/stack/{spending,storage,uploads,verdicts,webhooks}.test.ts",
];
const SLOW_CLUSTER = ["test/cluster/{launch-handover,launch-slots,make-cluster,operations,replicas,tls}.test.ts"];

// Deadlines only end a hung test; none of them measures speed.
const patience = { testTimeout: 180_000, hookTimeout: 180_000 };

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
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], exclude: SLOW, ...patience } },
      { test: { name: "stack", include: ["test/stack/**/*.test.ts"], exclude: SLOW, ...patience } },
      { test: { name: "cluster", include: ["test/cluster/**/*.test.ts"], exclude: SLOW_CLUSTER, ...cluster } },
      { test: { name: "release", include: ["test/release/**/*.test.ts", ...SLOW], ...patience } },
      { test: { name: "vllm", include: ["test/vllm/*.test.ts"], ...vllm } },
      { test: { name: "release-cluster", include: SLOW_CLUSTER, ...cluster } },
    ],
  },
});
