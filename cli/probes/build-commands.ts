import { Command, InvalidArgumentError } from "commander";
import { tableFormatOf } from "../../core/formats/table-writer.ts";
import type { CheckpointName, ProbeSettings } from "../../protos/types.ts";
import { checkpointFlags, type RoleOptions } from "../evaluation/role-flags.ts";
import { addServingFlags, type ServingOptions } from "../evaluation/run-flags.ts";
import { count } from "../evaluation/settings-flags.ts";
import { addPlaceFlags, type PlaceOptions, setting } from "../flags/flags.ts";
import { numberBetween, positiveNumber, wholeNumber } from "../flags/option-parsers.ts";

export interface ShowOptions extends PlaceOptions {
  json?: boolean;
}

export interface ReviewOptions extends ShowOptions {
  out: string;
  reviewedOnly?: boolean;
}

export interface BuildOptions extends ReviewOptions, ServingOptions, RoleOptions, Omit<ProbeSettings, "tasks"> {
  videos: string;
  name?: string;
  tasks?: string;
  checkpoint: string;
  spendingCap?: number;
  captioner?: CheckpointName;
  writer?: CheckpointName;
  checker?: CheckpointName;
}

const OUT = ["--out <dir>", "the folder for the files that it writes", "built-probes"] as const;
const JSON_FLAG = ["--json", "print the result as JSON"] as const;

/** The commands that make questions about a team's own videos, in the order of their use. */
export function buildCommands(): Command[] {
  const tasks = new Command("tasks")
    .description("print the task definitions of `probes build`, to edit and pass to its --tasks")
    .option("--open-ended", "add the open-ended task")
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./tasks.ts")).printTasks(options));
  const sheet = addPlaceFlags(new Command("sheet"))
    .description("write a build's candidates to a new sheet, to review")
    .argument("<build>", "its id")
    .argument("<file>", "ending in xlsx or csv", tableFile)
    .action(async (id, file, options) => (await import("./review.ts")).exportSheet(id, file, options));
  const review = new Command("review")
    .description("import a reviewed sheet, and write and register the dataset")
    .argument("<build>", "its id")
    .argument("[sheet]", "leave it out if the review was made in the web app")
    .option("--reviewed-only", "leave out the candidates that have no decision")
    .option(...OUT)
    .option(...JSON_FLAG)
    .action(async (id, file, options) => (await import("./review.ts")).reviewBuild(id, file, options));
  const builds = new Command("builds")
    .description("list the builds, or show one")
    .argument("[build]", "its id")
    .option(...JSON_FLAG)
    .action(async (id, options) => (await import("./builds.ts")).showBuilds(id, options));
  const cancel = new Command("cancel")
    .description("stop a build; its replies stay stored")
    .argument("<build>", "its id")
    .option(...JSON_FLAG)
    .action(async (id, options) => (await import("./builds.ts")).cancelBuild(id, options));
  return [tasks, buildCommand(), sheet, ...[review, builds, cancel].map(addPlaceFlags)];
}

function buildCommand(): Command {
  const command = new Command("build")
    .description("have models write and check questions about your own videos; repeat it to resume")
    .optionsGroup("The footage:")
    .addOption(setting("--videos <dir>", "the folder of videos, with those below it").makeOptionMandatory())
    .option("--min-clip-seconds <n>", "drop a shorter scene (default: 2)", positiveNumber)
    .option("--max-clip-seconds <n>", "cut a longer scene into equal clips (default: 30)", positiveNumber)
    .option(
      "--min-motion <share>",
      "drop a clip in which less of the picture changes (default: 0.005)",
      numberBetween(0, 1),
    )
    .option("--min-sharpness <n>", "drop a clip that is less sharp, from 0 to 1 (default: 0.55)", numberBetween(0, 1))
    .option("--keep-duplicates", "keep clips that look like another")
    .optionsGroup("The questions:")
    .option("--tasks <file>", "task definitions, as `framegauge probes tasks` prints them")
    .option("--questions-per-task <n>", "the most for each clip (default: 1)", wholeNumber(1, 10))
    .option("--options <n>", "with the answer (default: 4)", wholeNumber(2, 10))
    .option("--max-tokens <n>", "the most tokens in a reply (default: 1024)", count)
    .option("--seed <n>", "decides the order of the options (default: 0)", count);
  addServingFlags(command)
    .addOption(
      setting("--checkpoint <name>", "names these weights, whose stored replies are reused").default("default"),
    )
    .addOption(
      setting("--spending-cap <amount>", "stop once the calls have cost this much; needs --price", positiveNumber),
    )
    .optionsGroup("Another model for one job:");
  const roles = [
    checkpointFlags("captioner", "describes each frame"),
    checkpointFlags("writer", "writes questions and distractors, and is the blind model"),
    checkpointFlags("checker", "checks each answer against the frames"),
  ];
  for (const flag of roles.flat()) command.addOption(flag);
  return addPlaceFlags(command)
    .optionsGroup("Output:")
    .option("--name <name>", "the name to register the dataset under (default: built-probes)")
    .option(...OUT)
    .option(...JSON_FLAG)
    .action(async (options: BuildOptions) => (await import("./build.ts")).buildProbes(options));
}

function tableFile(file: string): string {
  if (tableFormatOf(file)) return file;
  throw new InvalidArgumentError("Give a file that ends in xlsx or csv.");
}
