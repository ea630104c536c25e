// The commands for daily use: a model's suite, a posted checkpoint, and its verdict.
import { Command } from "commander";
import { addServingFlags, offlineFlag } from "../evaluation/run-flags.ts";
import { addPlaceFlags, type PlaceOptions, setting } from "../flags/flags.ts";
import { addPair, wholeNumber } from "../flags/option-parsers.ts";
import type { PostOptions, VerdictOptions } from "./verdict.ts";

const EXITS = "exits 0 if it passes, 10 if it fails, and else 11";

export function suiteCommand(): Command {
  const suite = new Command("suite").description("what is run on each checkpoint of a model");
  const set = suite.command("set").description("set it from a YAML or JSON file").argument("<file>");
  const show = suite.command("show").description("print it as JSON");
  for (const command of [set, show])
    addPlaceFlags(command.addOption(setting("--model <name>", "the model").makeOptionMandatory()));
  type Options = PlaceOptions & { model: string };
  set.action(async (file: string, options: Options) => (await import("./suite.ts")).setSuite(file, options));
  show.action(async (options: Options) => (await import("./suite.ts")).showSuite(options));
  return suite;
}

export function postCommand(): Command {
  const command = new Command("post").description(
    `post a checkpoint, and run its model's suite; with --wait, ${EXITS}`,
  );
  addServingFlags(command)
    .optionsGroup("The checkpoint:")
    .addOption(setting("--checkpoint <name>", "names these weights").makeOptionMandatory())
    .addOption(setting("--step <n>", "its training step", wholeNumber(0, 2 ** 31 - 1)))
    .option("--label <name=value>", "a note to keep with it; repeat it for more", addPair)
    .option("--fingerprint <text>", "a hash of the weights, so that a reused name is refused")
    .option("--parent <name>", "the checkpoint to compare it with (default: the step before)")
    .option("--weights <path>", "serve these weights, in place of --endpoint")
    .addOption(offlineFlag().conflicts(["weights", "wait"]))
    .addOption(setting("--launcher <name>", "the operator's launcher that is to serve them"))
    .option("--marker <file>", "wait until this file is among the weights");
  return addVerdictFlags(command).action(async (options: PostOptions) => (await import("./verdict.ts")).post(options));
}

export function verdictCommand(): Command {
  const command = new Command("verdict")
    .description(`show whether a checkpoint has got worse; ${EXITS}`)
    .addOption(setting("--model <name>", "the model").makeOptionMandatory())
    .addOption(setting("--checkpoint <name>", "the checkpoint").makeOptionMandatory());
  return addVerdictFlags(command).action(async (options: VerdictOptions) =>
    (await import("./verdict.ts")).showVerdict(options),
  );
}

function addVerdictFlags(command: Command): Command {
  return addPlaceFlags(command)
    .optionsGroup("Output:")
    .option("--wait", "wait for the verdict; always so without --server")
    .option("--json", "print the verdict as JSON");
}
