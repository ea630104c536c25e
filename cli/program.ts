import { Command } from "commander";
import { VERSION } from "../platform/version.ts";
import { analyzeCommand } from "./commands/analyze.ts";
import { auditCommand } from "./commands/audit.ts";
import { backupCommand } from "./commands/backup.ts";
import { calibrationServerCommand } from "./commands/calibration-server.ts";
import { postCommand, suiteCommand, verdictCommand } from "./commands/checkpoints.ts";
import { collectCommand } from "./commands/collect.ts";
import { compareCommand } from "./commands/compare.ts";
import { deleteCommand } from "./commands/delete.ts";
import { demoCommand } from "./commands/demo.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { cancelCommand, discardCommand, listCommand, reportCommand, retryCommand } from "./commands/evaluations.ts";
import { historyCommand } from "./commands/history.ts";
import { keysCommand } from "./commands/keys.ts";
import { leaderboardCommand } from "./commands/leaderboard.ts";
import { matchCommand } from "./commands/match.ts";
import { parkedCommand } from "./commands/parked.ts";
import { planCommand } from "./commands/plan.ts";
import { probesCommand } from "./commands/probes.ts";
import { rescoreCommand } from "./commands/rescore.ts";
import { runCommand } from "./commands/run.ts";
import { serveCommand } from "./commands/serve.ts";
import { sweepCommand } from "./commands/sweep.ts";
import { webhooksCommand } from "./commands/webhooks.ts";

const COMMANDS = [
  demoCommand,
  runCommand,
  sweepCommand,
  leaderboardCommand,
  doctorCommand,
  analyzeCommand,
  planCommand,
  compareCommand,
  matchCommand,
  auditCommand,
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
  discardCommand,
  deleteCommand,
  collectCommand,
  backupCommand,
  keysCommand,
  parkedCommand,
  probesCommand,
  calibrationServerCommand,
];

/** Commander would exit with 1 on bad usage, and passes no setting on to a command that is added whole. */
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
