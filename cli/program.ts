import { Command } from "commander";
import { VERSION } from "../platform/base/version.ts";
import { analyzeCommand } from "./analyze/command.ts";
import { matchCommand } from "./analyze/match-command.ts";
import { auditCommand } from "./audit/command.ts";
import { demoCommand } from "./calibration/demo.ts";
import { calibrationServerCommand } from "./calibration/server.ts";
import { postCommand, suiteCommand, verdictCommand } from "./checkpoints/commands.ts";
import { historyCommand } from "./checkpoints/history-command.ts";
import { leaderboardCommand } from "./checkpoints/leaderboard-command.ts";
import { compareCommand } from "./comparison/command.ts";
import { uploadCommand } from "./datasets/upload-command.ts";
import { cancelCommand, discardCommand, listCommand, reportCommand, retryCommand } from "./evaluation/commands.ts";
import { doctorCommand } from "./evaluation/doctor-command.ts";
import { exportRequestsCommand, importRepliesCommand } from "./evaluation/offline-commands.ts";
import { rescoreCommand } from "./evaluation/rescore-command.ts";
import { runCommand } from "./evaluation/run-command.ts";
import { explainCommand } from "./explain/command.ts";
import { backupCommand } from "./operations/backup.ts";
import { collectCommand } from "./operations/collect.ts";
import { deleteCommand } from "./operations/delete.ts";
import { keysCommand } from "./operations/keys.ts";
import { parkedCommand } from "./operations/parked.ts";
import { serveCommand } from "./operations/serve.ts";
import { webhooksCommand } from "./operations/webhooks.ts";
import { planCommand } from "./plan/command.ts";
import { probesCommand } from "./probes/command.ts";
import { sweepCommand } from "./sweep/command.ts";

const COMMANDS = [
  demoCommand,
  runCommand,
  explainCommand,
  sweepCommand,
  leaderboardCommand,
  doctorCommand,
  analyzeCommand,
  planCommand,
  compareCommand,
  matchCommand,
  auditCommand,
  uploadCommand,
  suiteCommand,
  postCommand,
  verdictCommand,
  historyCommand,
  webhooksCommand,
  serveCommand,
  listCommand,
  reportCommand,
  retryCommand,
  rescoreCommand,
  cancelCommand,
  exportRequestsCommand,
  importRepliesCommand,
  discardCommand,
  deleteCommand,
  collectCommand,
  backupCommand,
  keysCommand,
  parkedCommand,
  probesCommand,
  calibrationServerCommand,
];

/** Commander exits with 1 on bad usage by default, and commands added with `addCommand` inherit no settings. */
function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().showHelpAfterError("Add --help to see the flags.");
  for (const child of command.commands) throwInsteadOfExiting(child);
}

export function createProgram(): Command {
  const program = new Command("framegauge")
    .description("Finds where a video language model is blind.")
    .version(VERSION);
  for (const command of COMMANDS) program.addCommand(command());
  throwInsteadOfExiting(program);
  return program;
}
