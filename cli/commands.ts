import type { Command } from "commander";

/** By their heading in the help. Each is loaded only when it is named, which keeps a start short. */
export const COMMANDS: Record<string, [name: string, summary: string, load: () => Promise<Command>][]> = {
  "Start here:": [
    [
      "demo",
      "see a report in a minute, on a model with a planted fault",
      async () => (await import("./calibration/demo.ts")).demoCommand(),
    ],
    ["run", "evaluate a model", async () => (await import("./evaluation/run-command.ts")).runCommand()],
    [
      "doctor",
      "check a model server before you spend GPU time",
      async () => (await import("./evaluation/doctor-command.ts")).doctorCommand(),
    ],
    [
      "analyze",
      "make reports from results that you have",
      async () => (await import("./analyze/command.ts")).analyzeCommand(),
    ],
    [
      "compare",
      "compare a checkpoint with a baseline, and apply a gate",
      async () => (await import("./comparison/command.ts")).compareCommand(),
    ],
    [
      "serve",
      "run the server, with its web app and APIs",
      async () => (await import("./operations/serve.ts")).serveCommand(),
    ],
  ],
  "Study a model:": [
    [
      "explain",
      "find the cause of a positional bias",
      async () => (await import("./explain/command.ts")).explainCommand(),
    ],
    ["audit", "find which items get worse", async () => (await import("./audit/command.ts")).auditCommand()],
    [
      "sweep",
      "vary the context or the checkpoint, in one report",
      async () => (await import("./sweep/command.ts")).sweepCommand(),
    ],
    ["match", "set budget runs side by side", async () => (await import("./analyze/match-command.ts")).matchCommand()],
    ["plan", "find how many items you need", async () => (await import("./plan/command.ts")).planCommand()],
    [
      "probes",
      "make and check videos and questions",
      async () => (await import("./probes/command.ts")).probesCommand(),
    ],
    [
      "calibration-server",
      "serve a model whose bias is known",
      async () => (await import("./calibration/server.ts")).calibrationServerCommand(),
    ],
  ],
  "Follow a training run:": [
    ["upload", "register a dataset", async () => (await import("./datasets/upload-command.ts")).uploadCommand()],
    [
      "suite",
      "set what runs on each checkpoint",
      async () => (await import("./checkpoints/commands.ts")).suiteCommand(),
    ],
    ["post", "post a checkpoint", async () => (await import("./checkpoints/commands.ts")).postCommand()],
    [
      "verdict",
      "show whether a checkpoint has got worse",
      async () => (await import("./checkpoints/commands.ts")).verdictCommand(),
    ],
    [
      "history",
      "show a model's figures by step",
      async () => (await import("./checkpoints/history-command.ts")).historyCommand(),
    ],
    [
      "leaderboard",
      "rank checkpoints",
      async () => (await import("./checkpoints/leaderboard-command.ts")).leaderboardCommand(),
    ],
    ["webhooks", "post results to a URL", async () => (await import("./operations/webhooks.ts")).webhooksCommand()],
  ],
  "Manage evaluations:": [
    ["list", "list the latest", async () => (await import("./evaluation/commands.ts")).listCommand()],
    ["report", "show one's report", async () => (await import("./evaluation/commands.ts")).reportCommand()],
    [
      "retry",
      "run the trials that failed or never ran",
      async () => (await import("./evaluation/commands.ts")).retryCommand(),
    ],
    [
      "rescore",
      "score stored replies again",
      async () => (await import("./evaluation/rescore-command.ts")).rescoreCommand(),
    ],
    ["cancel", "stop one", async () => (await import("./evaluation/commands.ts")).cancelCommand()],
    [
      "export-requests",
      "write its calls for a batch job",
      async () => (await import("./evaluation/offline-commands.ts")).exportRequestsCommand(),
    ],
    [
      "import-replies",
      "import that job's replies",
      async () => (await import("./evaluation/offline-commands.ts")).importRepliesCommand(),
    ],
    [
      "discard",
      "delete a checkpoint's stored replies",
      async () => (await import("./evaluation/commands.ts")).discardCommand(),
    ],
  ],
  "Operate a server:": [
    ["keys", "make and revoke API keys", async () => (await import("./operations/keys.ts")).keysCommand()],
    [
      "delete",
      "delete an evaluation, checkpoint, model or dataset",
      async () => (await import("./operations/delete.ts")).deleteCommand(),
    ],
    [
      "collect",
      "free unused frames and uploads",
      async () => (await import("./operations/collect.ts")).collectCommand(),
    ],
    ["backup", "copy a data folder", async () => (await import("./operations/backup.ts")).backupCommand()],
    [
      "parked",
      "replay events that a service could not handle",
      async () => (await import("./operations/parked.ts")).parkedCommand(),
    ],
  ],
};
