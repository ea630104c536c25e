import { budgetConditionName, TEXT } from "../../core/protocols/budget/conditions.ts";
import type { Evaluation } from "../../protos/types.ts";
import { renderValidation } from "../../views/studies/probes/validation-terminal.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import type { Connection } from "../connection/connection.ts";
import { run } from "../evaluation/run.ts";
import type { RunOptions } from "../evaluation/run-flags.ts";
import { EXIT } from "../exit-codes.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";

/** The failure reasons when a server has no option probabilities. The evaluation fails at its first call. */
const WITHOUT_PROBABILITIES = ["PROBABILITIES_UNSUPPORTED", "SETTING_IGNORED"];

/** Runs a budget evaluation, with option probabilities where the server has them, and presents its validation. */
export async function validateDataset(options: RunOptions): Promise<void> {
  const budgets = [TEXT, ...(options.budgets ?? []).filter((budget) => budgetConditionName(budget) !== TEXT)];
  const asked: RunOptions = { ...options, protocol: "budget", budgets };
  let lacksProbabilities = false;
  await run({ ...asked, optionProbabilities: true }, async (connection, evaluation) => {
    lacksProbabilities = WITHOUT_PROBABILITIES.includes(evaluation.failure?.reason ?? "");
    if (!lacksProbabilities) await present(connection, evaluation, options);
  });
  if (!lacksProbabilities) return;
  say("Asking again, without option probabilities.");
  await run(asked, (connection, evaluation) => present(connection, evaluation, options));
}

async function present({ api, flags }: Connection, evaluation: Evaluation, { json }: RunOptions): Promise<void> {
  const { id, state, failure } = evaluation;
  if (state !== "completed") throw new Error(`${id} did not finish. ${failure?.message ?? "It was cancelled."}`);
  const validation = await api.getValidation({ id });
  if (json) printJson(validation);
  else process.stdout.write(`\n${renderValidation(validation, viewOptionsOf(process.stdout))}\n`);
  printWarnings([...(await api.getReport({ id })).warnings, ...validation.warnings]);
  say(`For the budget report and the table of trials: framegauge report ${id}${flags}`);
  if (validation.itemsLeftOut > 0) process.exitCode = EXIT.failedTrials;
}
