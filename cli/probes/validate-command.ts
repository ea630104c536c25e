import { Command } from "commander";
import { addServingFlags, type RunOptions } from "../evaluation/run-flags.ts";
import { count, list } from "../evaluation/settings-flags.ts";
import { addPlaceFlags, setting } from "../flags/flags.ts";
import { addPair } from "../flags/option-parsers.ts";

const BUDGETS = ["text", "1f", "2f", "6f"];

export function validateCommand(): Command {
  const command = new Command("validate")
    .description("check that a dataset's questions need their videos, and list those that leak their answer")
    .optionsGroup("The dataset:")
    .addOption(setting("--dataset <file>", "the questions").makeOptionMandatory())
    .addOption(setting("--videos <dir>", "the folder that holds their videos").makeOptionMandatory())
    .option("--where <column=value>", "ask only such items, as duration=short; repeat it for more columns", addPair)
    .option("--sample-items <n>", "ask this many items, with each task in proportion", count);
  addServingFlags(command)
    .addOption(setting("--checkpoint <name>", "names these weights, so that their stored replies are reused"))
    .option("--skip-preflight", "do not check that the server keeps every frame")
    .optionsGroup("The experiment:")
    .option("--budgets <list>", "the conditions, from few frames to many; text is always among them", list, BUDGETS)
    .option("--max-tokens <n>", "the most tokens in a reply (default: 128)", count)
    .option("--seed <n>", "decides which items are sampled (default: 0)", count)
    .option("--settings <file>", "other settings and the prompts, as YAML or JSON")
    .option("--dry-run", "count the cost, and call no model");
  return addPlaceFlags(command)
    .optionsGroup("Output:")
    .option("--json", "print the validation as JSON")
    .action(async (options: RunOptions) => (await import("./validate.ts")).validateDataset(options));
}
